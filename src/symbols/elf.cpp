// Reads the functions of an ELF executable.
#include <algorithm>
#include <climits>

#include "profgate/util/byte_cursor.hpp"
#include "profgate/util/text.hpp"
#include "symbols/compiler_name.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/executable_formats.hpp"

namespace profgate::symbols {
namespace {

/// Link-time optimisation puts made-up, sometimes random, names in place of the source file's.
bool names_source(std::string_view file) {
  return !file.starts_with('<') && !file.ends_with(".o") && !contains(file, ".ltrans");
}

template <class Visit>
void for_each_symbol(const ElfFile& file, std::string_view table_name, Visit visit) {
  const ElfSection* table = file.find(table_name);
  if (!table || table->header.sh_link >= file.sections().size()) {
    return;
  }
  const auto names = file.sections()[table->header.sh_link].bytes();
  Elf_Data* data = elf_getdata(table->handle, nullptr);
  GElf_Sym symbol;
  for (int i = 0; i < INT_MAX && data && data->d_buf && gelf_getsym(data, i, &symbol); ++i) {
    visit(symbol, table_string(names, symbol.st_name));
  }
}

class ElfFunctionReader {
 public:
  /// `table_file` holds the symbol table: it is the program itself, or its debug file.
  ElfFunctionReader(const ElfFile& program, const ElfFile& table_file, Executable& executable)
      : file_(table_file), executable_(executable), descriptors_(program.bytes_of(".opd")) {}

  void read(std::string_view table) {
    for_each_symbol(file_, table, [&](const GElf_Sym& symbol, std::string_view name) { add(symbol, name); });
    executable_.functions = make_function_table(std::move(symbols_));
  }

 private:
  void add(const GElf_Sym& symbol, std::string_view name) {
    const auto type = GELF_ST_TYPE(symbol.st_info);
    const auto binding = GELF_ST_BIND(symbol.st_info);
    if (type == STT_FILE) {
      source_ = names_source(name) ? name : "";
      return;
    }
    if (symbol.st_shndx == SHN_UNDEF || type == STT_OBJECT) {
      return;
    }
    // Static linking makes a library's functions local, and linkers do the same to their own marks.
    if (binding != STB_LOCAL || type == STT_NOTYPE || GELF_ST_VISIBILITY(symbol.st_other) != STV_DEFAULT) {
      note_runtime_symbol(executable_, name, symbol.st_value);
    }
    const bool is_label = type == STT_NOTYPE && binding == STB_GLOBAL;  // assembly without .type
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && !is_label) ||
        symbol.st_shndx >= file_.sections().size()) {
      return;
    }
    TableSymbol entry{
        .code = {.name = name, .has_size = symbol.st_size != 0, .is_resolver = type == STT_GNU_IFUNC}};
    if (is_label) {
      entry.rank = NameRank::label;
    } else if (binding == STB_WEAK) {
      entry.rank = NameRank::weak;
    } else if (binding == STB_LOCAL) {
      entry.rank = NameRank::local;
      entry.code.file = GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT ? source_ : "";
    }
    if (locate(symbol, entry.code)) {
      symbols_.push_back(entry);
    }
  }

  bool locate(const GElf_Sym& symbol, CodeSymbol& code) const {
    const ElfSection& section = file_.sections()[symbol.st_shndx];
    const auto machine = file_.header().e_machine;
    if (machine == EM_PPC64 && section.name == ".opd") {
      // The symbol names a descriptor, whose first word is the address of the code.
      const std::uint64_t offset = symbol.st_value - section.header.sh_addr;
      if (descriptors_.size() < 8 || offset > descriptors_.size() - 8) {
        return false;
      }
      code.address = ByteCursor(descriptors_.substr(offset), "", executable_.order).u64();
      code.end = code.address + symbol.st_size;
      return true;
    }
    // Bit 0 marks Thumb code.
    code.address = machine == EM_ARM ? symbol.st_value & ~std::uint64_t{1} : symbol.st_value;
    code.end =
        symbol.st_size != 0 ? code.address + symbol.st_size : section.header.sh_addr + section.header.sh_size;
    return (section.header.sh_flags & SHF_EXECINSTR) != 0 && code.address >= section.header.sh_addr;
  }

  const ElfFile& file_;
  Executable& executable_;
  std::string_view descriptors_;
  std::string_view source_;
  std::vector<TableSymbol> symbols_;
};

}  // namespace

Executable read_elf(const std::string& path, IfStripped names) {
  const auto program = std::make_shared<const ElfFile>(path);
  const GElf_Ehdr& header = program->header();
  Executable executable{
      .pointer_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8U : 4U,
      .order = header.e_ident[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little,
      .is_x86 = header.e_machine == EM_X86_64 || header.e_machine == EM_386,
      .build_id = program->build_id(),
      .compiler = compiler_from_comment(program->bytes_of(".comment"))};
  for (const ElfSection& section : program->sections()) {
    if ((section.header.sh_flags & SHF_EXECINSTR) != 0 && !section.bytes().empty()) {
      executable.code.push_back({section.header.sh_addr, section.bytes()});
    } else if (section.name == ".eh_frame") {
      executable.unwind_table = {section.header.sh_addr, section.bytes()};
    }
  }

  const auto debug =
      program->has_lines() && program->find(".symtab") ? nullptr : find_debug_file(*program, path);
  executable.storage = {program, debug};
  if (auto lines = program->has_lines() ? program : debug; lines && lines->has_lines()) {
    executable.open_dwarf = [file = std::move(lines)] { return file; };
  }
  const ElfFile& table_file = debug && debug->find(".symtab") ? *debug : *program;
  ElfFunctionReader(*program, table_file, executable)
      .read(names == IfStripped::exports && !table_file.find(".symtab") ? ".dynsym" : ".symtab");
  // A weak import is a library asking whether threads exist, not a use of them.
  const auto note_import = [&](const GElf_Sym& symbol, std::string_view name) {
    if (symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) != STB_WEAK) {
      note_runtime_symbol(executable, name, 0);
    }
  };
  executable.has_imports = program->bytes_of(".dynsym").size() > sizeof(Elf64_Sym);
  for_each_symbol(*program, executable.has_imports ? ".dynsym" : ".symtab", note_import);
  return executable;
}

}  // namespace profgate::symbols
