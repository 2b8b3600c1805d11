// Reads the functions of a PE executable from its COFF symbol table, as MinGW and Cygwin write it.
#include <algorithm>

#include "profgate/util/byte_cursor.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/text.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/executable_formats.hpp"

namespace profgate::symbols {
namespace {

constexpr std::size_t coff_symbol_size = 18;

struct PeSection {
  std::string_view name;
  std::uint64_t address = 0;
  std::string_view bytes;
  bool is_code = false;
};

ByteCursor cursor_at(const Input& file, std::size_t offset) {
  ByteCursor cursor(file.content(), file.name());
  cursor.bytes(offset);
  return cursor;
}

/// A name is in its field or, after four zero bytes, at an offset into the string table.
std::string_view coff_name(std::string_view field, std::string_view strings) {
  ByteCursor cursor(field, "");
  return field.size() >= 8 && cursor.u32() == 0 ? table_string(strings, cursor.u32())
                                                : table_string(field, 0);
}

PeSection read_pe_section(ByteCursor header, const Input& file, std::uint64_t image_base,
                          std::string_view strings) {
  PeSection section{.name = table_string(header.bytes(8), 0)};
  if (section.name.starts_with('/')) {
    section.name = table_string(strings, parse_u64(section.name.substr(1)).value_or(strings.size()));
  }
  const std::uint32_t size = header.u32();
  section.address = image_base + header.u32();
  const std::uint32_t stored_size = header.u32();
  section.bytes = cursor_at(file, header.u32()).bytes(std::min(size, stored_size));
  header.bytes(12);
  section.is_code = (header.u32() & 0x20U) != 0;
  return section;
}

/// A weak function's body is ".weak.NAME.OTHER", and 32-bit Windows puts an underscore before every name.
std::string_view source_level_name(std::string_view name, const Executable& executable) {
  if (name.starts_with(".weak.")) {
    name = name.substr(6, name.find('.', 6) - 6);
  }
  return executable.pointer_size == 4 && name.starts_with('_') ? name.substr(1) : name;
}

void read_coff_symbols(ByteCursor table, std::string_view strings, std::span<const PeSection> sections,
                       Executable& executable) {
  constexpr std::uint8_t external_class = 2;
  constexpr std::uint8_t file_class = 103;
  constexpr std::uint16_t function_type = 0x20;
  std::vector<TableSymbol> symbols;
  std::string_view source;
  while (!table.at_end()) {
    const auto name = source_level_name(coff_name(table.bytes(8), strings), executable);
    const std::uint32_t value = table.u32();
    const std::size_t number = table.u16();
    const bool is_function = table.u16() == function_type;
    const std::uint8_t storage_class = table.u8();
    const auto extra = table.bytes(table.u8() * coff_symbol_size);
    if (storage_class == file_class) {
      source = coff_name(extra, strings);
    }
    if (number == 0 || number > sections.size() || !sections[number - 1].is_code) {
      continue;
    }
    const PeSection& section = sections[number - 1];
    const bool is_external = storage_class == external_class;
    note_runtime_symbol(executable, name, section.address + value);
    if (is_function || is_external) {
      symbols.push_back({.code = {.address = section.address + value,
                                  .end = section.address + section.bytes.size(),
                                  .name = name,
                                  .file = is_external ? "" : source},
                         .rank = is_external && is_function ? NameRank::global : NameRank::local});
    }
  }
  executable.functions = make_function_table(std::move(symbols));
}

template <class Struct>
std::string_view bytes_of_struct(const Struct& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// libdw reads only ELF. So the PE file becomes the body of an ELF image whose sections point into it.
std::string wrap_in_elf(std::string_view pe, std::span<const PeSection> sections) {
  std::string names(1, '\0');
  std::vector<Elf64_Shdr> headers(1);
  for (const PeSection& section : sections) {
    if (section.name.starts_with(".debug_") && section.name.size() < 32) {
      headers.push_back(
          {.sh_name = static_cast<Elf64_Word>(names.size()),
           .sh_type = SHT_PROGBITS,
           .sh_offset = sizeof(Elf64_Ehdr) + static_cast<Elf64_Off>(section.bytes.begin() - pe.begin()),
           .sh_size = section.bytes.size()});
      names.append(section.name).push_back('\0');
    }
  }
  headers.push_back(
      {.sh_type = SHT_STRTAB, .sh_offset = sizeof(Elf64_Ehdr) + pe.size(), .sh_size = names.size()});
  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_EXEC,
      .e_version = EV_CURRENT,
      .e_shoff = (headers.back().sh_offset + names.size() + 7) / 8 * 8,
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<Elf64_Half>(headers.size()),
      .e_shstrndx = static_cast<Elf64_Half>(headers.size() - 1)};
  std::string image(bytes_of_struct(header));
  image.append(pe).append(names).resize(header.e_shoff);
  for (const Elf64_Shdr& section : headers) {
    image += bytes_of_struct(section);
  }
  return image;
}

}  // namespace

Executable read_pe(const std::string& path) {
  const auto file = std::make_shared<const Input>(Input::open_raw(path));
  ByteCursor header = cursor_at(*file, cursor_at(*file, 0x3c).u32());
  if (header.u32() != 0x4550) {
    throw Error({.file = path}, "not an ELF or PE executable", "name the linked program itself");
  }
  const std::uint16_t machine = header.u16();
  const std::uint16_t section_count = header.u16();
  header.u32();
  ByteCursor after_table = cursor_at(*file, header.u32());
  const ByteCursor table = after_table.slice(header.u32() * coff_symbol_size);
  const auto strings = after_table.rest();
  const std::uint16_t optional_size = header.u16();
  header.u16();
  ByteCursor optional = header.slice(optional_size);

  Executable executable{.pointer_size = optional.u16() == 0x20b ? 8U : 4U,
                        .is_pe = true,
                        .is_x86 = machine == 0x14c || machine == 0x8664,
                        .storage = {file}};
  optional.bytes(30 - executable.pointer_size);
  const std::uint64_t image_base = optional.word(executable.pointer_size);
  std::vector<PeSection> sections;
  while (sections.size() < section_count) {
    const auto& section =
        sections.emplace_back(read_pe_section(header.slice(40), *file, image_base, strings));
    if (section.is_code) {
      executable.code.push_back({section.address, section.bytes});
    }
  }
  read_coff_symbols(table, strings, sections, executable);
  if (std::endian::native == std::endian::little &&
      std::ranges::find(sections, ".debug_line", &PeSection::name) != sections.end()) {
    executable.open_dwarf = [file, sections] {
      return std::make_shared<const ElfFile>(wrap_in_elf(file->content(), sections), file->name());
    };
  }
  return executable;
}

}  // namespace profgate::symbols
