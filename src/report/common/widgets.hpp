// The interactive parts of a page.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/report/result.hpp"
#include "report/common/json_writer.hpp"

namespace profgate::report {

/// What a row of a table is about.
struct RowSubject {
  std::string function;  ///< Demangled.
  Location location;
  std::string_view remark{};
  /// As the page prints them elsewhere, so that a search finds them.
  std::vector<std::string> blamed_lines{};
};

/// A sortable, searchable table of any number of functions. The page needs the asset "table.js".
struct FunctionTable {
  struct Heading {
    std::string title;
    /// "amount", "growth" (a signed amount), "change" (a signed fraction), "bar" (a share) or "interval" (the
    /// low and high ends of a growth, in an array). A figure may also be a word: "new", or in place of
    /// an interval, any that says it may be noise.
    std::string_view kind;
    std::string unit{};  ///< As for format_amount.
  };
  std::vector<Heading> headings;  ///< A column that holds only nulls is not shown.
  std::size_t row_count = 0;
  std::function<RowSubject(std::size_t row)> subject;
  /// Writes one value or null for each heading.
  std::function<void(JsonWriter&, std::size_t row)> write_figures;
  std::string source_url{};
  /// Optional. Writes arrays of [caller's row, callee's row, calls, cost], which open below a chosen row.
  std::function<void(JsonWriter&)> write_edges{};
  std::string edge_unit{};
};
[[nodiscard]] std::string table_widget(const FunctionTable& table);

struct FlameGraph {
  std::span<const FlameNode> nodes;
  std::string_view unit;
  bool differential = false;  ///< Otherwise only the candidate's costs are used.
  bool estimated = false;
  double noise = 0;  ///< How far chance may move the whole program's cost. Changes within it are not marked.
  /// The program's cost as the rest of the page gives it, which an estimate's frames need not add up to.
  std::optional<BeforeAfter> total{};
  std::vector<std::string> culprits{};
  /// For a search: a function's places in the source, as the page prints them.
  std::map<std::string, std::vector<std::string>> places{};
};
/// A zoomable flame graph; nothing if it has no nodes. The page needs the asset "flame.js".
[[nodiscard]] std::string flame_widget(const FlameGraph& graph);

}  // namespace profgate::report
