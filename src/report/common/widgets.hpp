// The interactive parts of a page.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/rules/result.hpp"
#include "report/common/json_writer.hpp"

namespace profgate::report {

/// A sortable, searchable table of any length. The page needs the asset "table.js".
struct DataTable {
  struct Heading {
    std::string title;
    /// What its values are. Text: "name", "place" ("file:line") or "text". Numbers: "amount", "growth" (a
    /// signed amount), "change" (a signed fraction) or "bar" (a share). "interval": [low, high] of a growth.
    std::string_view kind;
    std::string unit{};  ///< As for format_amount.
  };
  std::vector<Heading> headings;  ///< A column that holds only nulls is not shown.
  std::size_t row_count = 0;
  /// Writes one value or null for each heading.
  std::function<void(JsonWriter&, std::size_t row)> write_row;
  std::string source_url{};
  /// Optional. Writes arrays of [caller's row, callee's row, calls, cost], which open below a chosen row.
  std::function<void(JsonWriter&)> write_edges{};
  std::string edge_unit{};
};
[[nodiscard]] std::string table_widget(const DataTable& table);
/// The value for a "place" column.
void write_place(JsonWriter& json, const Location& location);

struct FlameGraph {
  std::span<const FlameNode> nodes;
  std::string_view unit;
  bool differential = false;  ///< Otherwise only the candidate's costs are used.
  bool estimated = false;
};
/// A zoomable flame graph; nothing if it has no nodes. The page needs the asset "flame.js".
[[nodiscard]] std::string flame_widget(const FlameGraph& graph);

}  // namespace profgate::report
