// A CSV file as a heading row and rows of cells, and the values that spreadsheets write into cells.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profgate/util/error.hpp"
#include "profgate/util/input.hpp"

namespace profgate::history {

struct SheetRow {
  std::size_t line = 0;
  std::vector<std::string> cells;  ///< Trimmed, and without the empty ones at the end.

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

struct Sheet {
  std::string file;
  char separator = ',';
  SheetRow headings;
  std::vector<SheetRow> rows;  ///< Without titles above the headings, and without empty rows.

  [[nodiscard]] InputPosition position(const SheetRow& row) const { return {.file = file, .line = row.line}; }
};

/// Throws unless there are headings and at least one row.
[[nodiscard]] Sheet read_sheet(const Input& input);

/// In lower case, if the heading is that of a column which labels the rows; else empty.
[[nodiscard]] std::string label_kind(std::string_view heading);

/// Empty, "n/a", "#N/A" and the like.
[[nodiscard]] bool is_missing_value(std::string_view cell);
/// A number in any country's spelling, perhaps with a unit.
[[nodiscard]] bool looks_numeric(std::string_view cell);
/// The values of each of `columns`, NaN where missing. Throws for a cell that is not a number, or that could
/// be two different ones.
[[nodiscard]] std::vector<std::vector<double>> read_numbers(const Sheet& sheet,
                                                            const std::vector<std::size_t>& columns);

[[nodiscard]] bool looks_like_date(std::string_view cell);
/// Each row's moment; nothing if the column holds no dates. Throws if it holds some and not others, or if
/// day and month cannot be told apart.
[[nodiscard]] std::optional<std::vector<std::int64_t>> read_dates(const Sheet& sheet, std::size_t column);

}  // namespace profgate::history
