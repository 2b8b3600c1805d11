#include "profgate/model/profile.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "profgate/util/lists.hpp"

namespace profgate {

FunctionId Profile::add_function(const Function& function) {
  functions.push_back(function);
  for (Run& run : runs) {
    run.calls.push_back(unknown_calls);
    for (Column& column : run.self) {
      column.push_back(0);
    }
  }
  return static_cast<FunctionId>(functions.size() - 1);
}

FunctionId Profile::add_function(const Profile& other, FunctionId id) {
  Function function = other.functions[id];
  for (StringId* text : {&function.symbol, &function.file, &function.object}) {
    *text = strings.intern(other.strings.text(*text));
  }
  return add_function(function);
}

std::size_t Profile::add_metric(Metric metric) {
  metrics.push_back(std::move(metric));
  for (Run& run : runs) {
    run.self.emplace_back(functions.size());
  }
  return metrics.size() - 1;
}

Run& Profile::add_run() {
  return runs.emplace_back(Run{.self = std::vector(metrics.size(), Column(functions.size())),
                               .calls = std::vector(functions.size(), unknown_calls)});
}

void Profile::warn(std::string warning) { add_once(warnings, std::move(warning)); }

std::optional<std::size_t> Profile::find_metric(std::string_view name) const {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? std::nullopt : std::optional<std::size_t>(found - metrics.begin());
}

Column Profile::summed_self(std::size_t metric) const {
  Column total(functions.size());
  for (const Run& run : runs) {
    std::ranges::transform(total, run.self[metric], total.begin(), std::plus<>());
  }
  return total;
}

std::vector<std::int64_t> Profile::summed_calls() const {
  std::vector total(functions.size(), unknown_calls);
  for (const Run& run : runs) {
    std::ranges::transform(total, run.calls, total.begin(), add_calls);
  }
  return total;
}

std::span<const Block> Profile::blocks_of(FunctionId id) const {
  const FlowGraph graph = flow_graphs.empty() ? FlowGraph{} : flow_graphs[id];
  return std::span(blocks).subspan(graph.first_block, graph.block_count);
}

std::span<const std::int64_t> Profile::branches_of(FunctionId id) const {
  const FlowGraph graph = flow_graphs.empty() ? FlowGraph{} : flow_graphs[id];
  return std::span(branches).subspan(graph.first_branch, graph.branch_count);
}

std::int64_t add_calls(std::int64_t a, std::int64_t b) {
  if (a == unknown_calls || b == unknown_calls) {
    return std::max(a, b);
  }
  std::int64_t total = 0;
  return __builtin_add_overflow(a, b, &total) ? std::numeric_limits<std::int64_t>::max() : total;
}

void add_units(std::vector<BuildUnit>& units, std::span<const BuildUnit> more) {
  units.insert(units.end(), more.begin(), more.end());
  std::ranges::sort(units);
  units.erase(std::ranges::unique(units).begin(), units.end());
}

double sum(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace profgate
