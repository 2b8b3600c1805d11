#include "preload/loaded_code.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "preload/board.hpp"

namespace profgate::preload {
namespace {

struct ReplacedSlot {
  const std::uintptr_t* slot;
  std::uintptr_t original;
};

FixedList<ReplacedSlot, 4 * board_capacity> replaced_slots;

/// Empty unless the file holds them all.
template <class Item>
std::span<const Item> items_in(std::string_view file, std::uint64_t offset, std::uint64_t count) {
  if (offset > file.size() || count > (file.size() - offset) / sizeof(Item)) {
    return {};
  }
  return {reinterpret_cast<const Item*>(file.data() + offset), count};
}

void visit_symbols(std::string_view file, const dl_phdr_info& object, void (*visit)(const Symbol&)) {
  const auto header = items_in<ElfW(Ehdr)>(file, 0, 1);
  const auto sections = items_in<ElfW(Shdr)>(file, header.empty() ? 0 : header[0].e_shoff,
                                             header.empty() ? 0 : header[0].e_shnum);
  auto table = std::ranges::find(sections, SHT_SYMTAB, &ElfW(Shdr)::sh_type);
  const bool is_stripped = table == sections.end();
  table = is_stripped ? std::ranges::find(sections, SHT_DYNSYM, &ElfW(Shdr)::sh_type) : table;
  if (table == sections.end() || table->sh_link >= sections.size()) {
    return;
  }
  const auto names =
      items_in<char>(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  for (const auto& symbol : items_in<ElfW(Sym)>(file, table->sh_offset, table->sh_size / sizeof(ElfW(Sym)))) {
    if (symbol.st_shndx != SHN_UNDEF && symbol.st_name + 1 < names.size() && names[symbol.st_name] == '_' &&
        names[symbol.st_name + 1] == 'Z') {
      const char* name = &names[symbol.st_name];
      const std::uintptr_t start = object.dlpi_addr + symbol.st_value;
      visit({{name, ::strnlen(name, names.size() - symbol.st_name)},
             {start, start + symbol.st_size},
             &object,
             is_stripped});
    }
  }
}

int visit_object(dl_phdr_info* object, std::size_t /*size*/, void* visit) {
  const int file =
      ::open(*object->dlpi_name == '\0' ? "/proc/self/exe" : object->dlpi_name, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return 0;
  }
  const auto size = static_cast<std::size_t>(::lseek(file, 0, SEEK_END));
  if (void* bytes = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0); bytes != MAP_FAILED) {
    visit_symbols({static_cast<const char*>(bytes), size}, *object,
                  reinterpret_cast<void (*)(const Symbol&)>(visit));
    ::munmap(bytes, size);
  }
  ::close(file);
  return 0;
}

}  // namespace

std::span<std::uintptr_t> Range::words() const {
  constexpr std::uintptr_t size = sizeof(std::uintptr_t);
  const std::uintptr_t first = (start + size - 1) / size * size;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<std::uintptr_t*>(first), end > first ? (end - first) / size : 0};
}

void for_each_symbol(void (*visit)(const Symbol&)) {
  ::dl_iterate_phdr(visit_object, reinterpret_cast<void*>(visit));
}

Range memory_of(const dl_phdr_info& object, const ElfW(Phdr) & segment) {
  const std::uintptr_t start = object.dlpi_addr + segment.p_vaddr;
  return {start, segment.p_type == PT_LOAD ? start + segment.p_filesz : start};
}

bool replace_virtual(const Symbol& table, std::uintptr_t& slot, std::uintptr_t replacement) {
  const auto address = reinterpret_cast<std::uintptr_t>(&slot);
  int protection = PROT_READ | PROT_WRITE;
  for (const auto& segment : std::span(table.object->dlpi_phdr, table.object->dlpi_phnum)) {
    protection |=
        memory_of(*table.object, segment).holds(address) && (segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0;
  }
  char* const page = reinterpret_cast<char*>(&slot) - address % static_cast<std::uintptr_t>(::getpagesize());
  if (slot == replacement || ::mprotect(page, 1, protection) != 0 ||
      !replaced_slots.push_back({&slot, slot})) {
    return false;
  }
  slot = replacement;
  return true;
}

std::uintptr_t replaced_address(const void* object, std::uintptr_t replacement) {
  const std::uintptr_t* slot = *static_cast<const std::uintptr_t* const*>(object);
  while (*slot != replacement) {
    ++slot;
  }
  return std::ranges::find(replaced_slots.items(), slot, &ReplacedSlot::slot)->original;
}

}  // namespace profgate::preload
