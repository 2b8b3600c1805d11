// Finds the functions in an ELF file, and those among them that allocate or are markers.
#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "counter/code_map.hpp"
#include "profgate/util/byte_cursor.hpp"
#include "profgate/util/error.hpp"
#include "symbols/elf_file.hpp"

namespace profgate::counter {
namespace {

using HooksByName = boost::unordered_flat_map<std::string_view, Hook, std::hash<std::string_view>>;

HooksByName hooks_by_name(const std::vector<Marker>& markers) {
  HooksByName hooks;
  const auto add = [&](Hook::Kind kind, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      hooks[name].kind = kind;
    }
  };
  add(Hook::Kind::allocates_first,
      {"malloc", "valloc", "pvalloc", "_Znwm", "_Znam", "_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t",
       "_ZnwmSt11align_val_t", "_ZnamSt11align_val_t", "_ZnwmSt11align_val_tRKSt9nothrow_t",
       "_ZnamSt11align_val_tRKSt9nothrow_t"});
  add(Hook::Kind::allocates_second, {"realloc", "memalign", "aligned_alloc"});
  add(Hook::Kind::allocates_third, {"posix_memalign"});
  add(Hook::Kind::allocates_product, {"calloc"});
  for (const Marker& marker : markers) {
    hooks[marker.symbol] = {.kind = Hook::Kind::marker, .action = marker.action};
  }
  return hooks;
}

void read_code_symbols(const symbols::ElfFile& elf, const symbols::ElfSection& table,
                       const HooksByName& hooks, CodeFile& file) {
  Elf_Data* data = elf_getdata(table.handle, nullptr);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(data, i, &symbol); ++i) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) {
      continue;
    }
    file.functions.push_back(symbol.st_value);
    const char* name = elf_strptr(elf.handle(), table.header.sh_link, symbol.st_name);
    if (!name) {
      continue;
    }
    if (!std::strstr(name, ".cold")) {
      file.named_functions.push_back(symbol.st_value);
    }
    if (const auto hook = hooks.find(name); hook != hooks.end()) {
      file.hooks[symbol.st_value] = hook->second;
      file.has_allocator = file.has_allocator || hook->first == "malloc";
    }
  }
}

/// Even a stripped file lists its functions for the unwinder. Every linker writes the list in one encoding:
/// four bytes that say so, a pointer, a count, and a pair of offsets for each function.
void read_unwind_index(const symbols::ElfSection& index, const std::string& path, CodeFile& file) {
  if (!index.bytes().starts_with("\x01\x1b\x03\x3b")) {
    return;
  }
  ByteCursor cursor(index.bytes(), path);
  cursor.bytes(8);
  for (std::uint32_t left = cursor.u32(); left > 0; --left) {
    const std::int64_t offset = static_cast<std::int32_t>(cursor.u32());
    file.functions.push_back(index.header.sh_addr + static_cast<std::uint64_t>(offset));
    cursor.u32();
  }
}

CodeFile read_code_file(const std::string& path, const HooksByName& hooks) {
  const symbols::ElfFile elf(path);
  CodeFile file;
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf.handle(), i, &segment); ++i) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
      file.segments.push_back(
          {.offset = segment.p_offset, .size = segment.p_filesz, .address = segment.p_vaddr});
    }
  }
  for (const symbols::ElfSection& section : elf.sections()) {
    if (section.header.sh_type == SHT_SYMTAB || section.header.sh_type == SHT_DYNSYM) {
      read_code_symbols(elf, section, hooks, file);
    } else if (section.name == ".eh_frame_hdr") {
      read_unwind_index(section, path, file);
    } else if (section.name.starts_with(".plt") || section.name == ".iplt") {
      file.stub_sections.push_back({.size = section.header.sh_size, .address = section.header.sh_addr});
    }
  }
  std::ranges::sort(file.named_functions);
  std::ranges::sort(file.functions);
  file.functions.erase(std::ranges::unique(file.functions).begin(), file.functions.end());
  return file;
}

}  // namespace

bool CodeFile::has_stub_at(std::uint64_t address) const {
  return std::ranges::any_of(stub_sections,
                             [&](const Segment& stubs) { return address - stubs.address < stubs.size; });
}

std::shared_ptr<const CodeFile> CodeFiles::read(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return nullptr;
  }
  // A command may build a program, run it, and build it again.
  const auto [entry, is_new] = files_.try_emplace(
      fmt::format("{} {} {} {}", status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec, path));
  if (is_new) {
    try {
      entry->second = std::make_shared<CodeFile>(read_code_file(path, hooks_by_name(options_.markers)));
    } catch (const Error&) {
      return nullptr;
    }
  }
  return entry->second;
}

}  // namespace profgate::counter
