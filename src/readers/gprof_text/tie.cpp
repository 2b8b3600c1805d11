// Finds each flat row's function in the call graph. Only the BSD style says which it is; in GNU's, functions
// of one name are told apart by their figures.
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "readers/gprof_text/report.hpp"

namespace profgate::readers::gprof_text {
namespace {

using Positions = std::vector<std::uint32_t>;

struct Twins {
  Positions rows;
  Positions nodes;
};

/// Pairs those with equal calls first, and the rest in order of time. Rows are in that order as printed,
/// which an edit to their seconds leaves alone.
void tie_twins(const Report& report, Twins& twins, Positions& node_of_row) {
  const auto calls_of = [](std::int64_t calls) { return std::max<std::int64_t>(calls, 0); };
  std::ranges::sort(twins.nodes, std::greater<>(), [&](std::uint32_t node) {
    return std::tuple(report.nodes[node].has_entry, report.nodes[node].self, nowhere - node);
  });
  std::multimap<std::int64_t, std::uint32_t> by_calls;
  for (std::uint32_t& node : twins.nodes) {
    by_calls.emplace(calls_of(report.nodes[node].calls),
                     static_cast<std::uint32_t>(&node - twins.nodes.data()));
  }
  for (const std::uint32_t row : twins.rows) {
    const std::int64_t calls = calls_of(report.rows[row].calls);
    if (const auto same = by_calls.lower_bound(calls); same != by_calls.end() && same->first == calls) {
      node_of_row[row] = std::exchange(twins.nodes[same->second], nowhere);
      by_calls.erase(same);
    }
  }
  std::erase(twins.nodes, nowhere);
  std::erase_if(twins.rows, [&](std::uint32_t row) { return node_of_row[row] != nowhere; });
  for (std::size_t i = 0; i < std::min(twins.rows.size(), twins.nodes.size()); ++i) {
    node_of_row[twins.rows[i]] = twins.nodes[i];
  }
}

Positions tie_by_label(const Report& report) {
  struct Uses {
    std::uint32_t rows = 0;
    std::uint32_t nodes = 0;
    std::uint32_t node = nowhere;

    [[nodiscard]] bool is_ambiguous() const { return rows != 0 && nodes != 0 && rows + nodes > 2; }
  };
  std::vector<Uses> uses(report.strings.size());
  const auto uses_of = [&](StringId label) -> Uses& { return uses[static_cast<std::size_t>(label)]; };
  for (const Row& row : report.rows) {
    ++uses_of(row.label).rows;
  }
  for (std::uint32_t node = 0; node < report.nodes.size(); ++node) {
    Uses& use = uses_of(report.nodes[node].label);
    ++use.nodes;
    use.node = node;
  }

  Positions node_of_row(report.rows.size(), nowhere);
  std::map<StringId, Twins> ambiguous;
  for (std::uint32_t row = 0; row < report.rows.size(); ++row) {
    if (const StringId label = report.rows[row].label; uses_of(label).is_ambiguous()) {
      ambiguous[label].rows.push_back(row);
    } else {
      node_of_row[row] = uses_of(label).node;
    }
  }
  for (std::uint32_t node = 0; node < report.nodes.size(); ++node) {
    if (const StringId label = report.nodes[node].label; uses_of(label).is_ambiguous()) {
      ambiguous[label].nodes.push_back(node);
    }
  }
  for (auto& [label, twins] : ambiguous) {
    tie_twins(report, twins, node_of_row);
  }
  return node_of_row;
}

Positions tie_by_index(const Report& report) {
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> untied(report.nodes.size());
  for (std::uint32_t node = 0; node < report.nodes.size(); ++node) {
    untied.emplace(report.nodes[node].index, node);
  }
  Positions node_of_row;
  for (const Row& row : report.rows) {
    const auto found = untied.find(row.index);
    node_of_row.push_back(found == untied.end() ? nowhere : std::exchange(found->second, nowhere));
  }
  return node_of_row;
}

}  // namespace

std::vector<std::uint32_t> tie_rows_to_nodes(const Report& report) {
  const bool numbered = std::ranges::all_of(report.rows, [](const Row& row) { return row.index != nowhere; });
  return numbered ? tie_by_index(report) : tie_by_label(report);
}

}  // namespace profgate::readers::gprof_text
