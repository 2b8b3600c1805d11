#include "profgate/symbols/image.hpp"

#include "profgate/util/error.hpp"
#include "symbols/elf_file.hpp"

namespace profgate {

std::set<std::string, std::less<>> symbol_names(const std::string& path) try {
  const symbols::ElfFile file(path);
  std::set<std::string, std::less<>> names;
  for (const symbols::ElfSection& section : file.sections()) {
    if (section.header.sh_type != SHT_SYMTAB && section.header.sh_type != SHT_DYNSYM) {
      continue;
    }
    Elf_Data* table = elf_getdata(section.handle, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
      const char* text = elf_strptr(file.handle(), section.header.sh_link, symbol.st_name);
      const std::string_view name = text ? text : "";
      names.emplace(name.substr(0, name.find('@')));
    }
  }
  return names;
} catch (const Error&) {
  return {};
}

std::string loaded_bytes(const std::string& path) try {
  const symbols::ElfFile file(path);
  std::string bytes;
  for (const symbols::ElfSection& section : file.sections()) {
    if ((section.header.sh_flags & SHF_ALLOC) != 0 && section.header.sh_type != SHT_NOTE) {
      bytes += section.bytes();
    }
  }
  return bytes;
} catch (const Error&) {
  return {};
}

}  // namespace profgate
