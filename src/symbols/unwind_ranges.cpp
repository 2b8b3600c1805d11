#include "profgate/symbols/unwind_ranges.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <array>
#include <set>

#include "profgate/util/byte_cursor.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// Whether the entries that share this header give their range as compilers do: a 32-bit distance from the
/// field itself, then a 32-bit length. The encoding, "R", is the last letter that has data.
bool has_relative_ranges(const Dwarf_CIE& header) {
  return contains(header.augmentation, "R") && header.augmentation_data_size > 0 &&
         header.augmentation_data[header.augmentation_data_size - 1] == (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

}  // namespace

FunctionTable unwind_ranges(const Executable& executable) {
  const std::string_view table = executable.unwind_table.bytes;
  std::array<unsigned char, EI_NIDENT> ident{};
  ident[EI_CLASS] = executable.pointer_size == 8 ? ELFCLASS64 : ELFCLASS32;
  ident[EI_DATA] = executable.order == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
  // NOLINTNEXTLINE(*-const-cast): libdw only reads it
  Elf_Data data{.d_buf = const_cast<char*>(table.data()), .d_size = table.size()};
  std::set<Dwarf_Off> readable;
  std::vector<CodeSymbol> ranges;
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0, next = 0; dwarf_next_cfi(ident.data(), &data, true, offset, &next, &entry) == 0;
       offset = next) {
    if (dwarf_cfi_cie_p(&entry)) {
      if (has_relative_ranges(entry.cie)) {
        readable.insert(offset);
      }
    } else if (readable.contains(entry.fde.CIE_pointer) && entry.fde.end - entry.fde.start >= 8) {
      const auto field =
          static_cast<std::size_t>(reinterpret_cast<const char*>(entry.fde.start) - table.data());
      ByteCursor cursor(table.substr(field), executable.path, executable.order);
      const std::uint64_t start = executable.unwind_table.address + field +
                                  static_cast<std::uint64_t>(static_cast<std::int32_t>(cursor.u32()));
      if (const std::uint32_t size = cursor.u32(); size > 0 && executable.section_holding(start)) {
        ranges.push_back({.address = start, .end = start + size, .has_size = true});
      }
    }
  }
  std::ranges::sort(ranges, {}, &CodeSymbol::address);
  const auto repeated = std::ranges::unique(ranges, {}, &CodeSymbol::address);
  ranges.erase(repeated.begin(), repeated.end());
  for (std::size_t i = 1; i < ranges.size(); ++i) {
    ranges[i - 1].end = std::min(ranges[i - 1].end, ranges[i].address);
  }
  return {std::move(ranges), {}};
}

}  // namespace profgate
