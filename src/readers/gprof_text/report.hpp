// One gprof report as it was printed, and the steps that make it a profile.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/model/profile.hpp"
#include "profgate/util/input.hpp"
#include "readers/gprof_text/fields.hpp"

namespace profgate::readers::gprof_text {

inline constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();

/// A row of the flat profile.
struct Row {
  StringId label;                 ///< The name, with its "(file:line)" if it has one.
  std::uint32_t index = nowhere;  ///< Its number in the call graph, which only the BSD style prints here.
  double percent = 0;
  double cumulative = 0;
  double self = 0;
  std::int64_t calls = unknown_calls;
};

/// A function that the call graph names.
struct Node {
  StringId label{};
  StringId file{};  ///< From the index, for a static function.
  std::uint32_t index = 0;
  bool has_entry = false;
  bool hidden = false;  ///< Numbered "(n)": gprof was told to print no entry for it.
  double self = 0;
  std::int64_t calls = unknown_calls;
  std::int64_t recursive_calls = 0;
};

struct Report {
  StringPool strings;

  bool has_flat = false;
  std::vector<Row> rows;
  double percent_step = 0.01;  ///< The last printed digit of the percentages.

  bool has_graph = false;
  std::vector<Node> nodes;
  std::vector<Edge> arcs;             ///< Their ends are positions in `nodes`.
  bool entries_run_together = false;  ///< The dashes are gone, so callers cannot be told from callees.

  std::string unit = "seconds";
  std::optional<double> sample_period;
  std::optional<double> graph_total;
  std::optional<double> sample_percent;  ///< One sample's share of graph_total.

  bool ends_mid_row = false;
  bool counts_overflowed = false;
  std::size_t first_stray_line = 0;  ///< Text between two rows, or a row after the table; 0 if none.

  StringId intern(std::string_view name) {
    std::string buffer;
    return strings.intern(with_plain_spaces(name, buffer));
  }
  /// Returns a count that was printed, noting if it had overflowed.
  std::int64_t checked(std::int64_t calls) {
    counts_overflowed = counts_overflowed || calls == unknown_calls;
    return calls;
  }
};

/// Whether the text has a table with a row in it, or is plainly a report without any.
[[nodiscard]] bool holds_report(std::string_view text);

/// The file's report number `wanted`, from 1; for 0, its only one.
[[nodiscard]] Report parse_report(const Input& file, std::size_t wanted);

/// For each row, the position of its node, or `nowhere`.
[[nodiscard]] std::vector<std::uint32_t> tie_rows_to_nodes(const Report& report);

/// Takes the report's strings.
[[nodiscard]] Profile build_profile(Report& report, const std::vector<std::uint32_t>& node_of_row);

/// Notes in the profile what the report lacks, and what in it is doubtful.
void assess(const Report& report, const std::vector<std::uint32_t>& node_of_row, std::string_view file,
            Profile& profile);

}  // namespace profgate::readers::gprof_text
