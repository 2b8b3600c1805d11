#include "profgate/symbols/source_lines.hpp"

#include <algorithm>

#include "symbols/debug_units.hpp"

namespace profgate {

void find_source_lines(const Executable& executable, std::span<const LineQuery> queries,
                       const LineAnswer& answer) {
  std::vector<std::uint64_t> addresses(queries.size());
  std::ranges::transform(queries, addresses.begin(), &LineQuery::address);
  symbols::for_each_unit_holding(
      executable, addresses, [&](symbols::DebugUnit& unit, std::span<const std::size_t> held) {
        for (const std::size_t index : held) {
          Dwarf_Line* row = unit.find_row(queries[index].address, queries[index].is_entry);
          const char* file = dwarf_linesrc(row, nullptr, nullptr);
          if (int line = 0; file && dwarf_lineno(row, &line) == 0 && line > 0) {
            answer(index, unit.full_path(file), static_cast<std::uint32_t>(line));
          }
        }
      });
}

}  // namespace profgate
