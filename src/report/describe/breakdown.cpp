// One profiler's table of functions, and its flame graph.
#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "profgate/model/call_tree.hpp"
#include "profgate/symbols/name.hpp"
#include "report/describe/describers.hpp"

namespace profgate::report {
namespace {

/// None unless some of the function's cost is counted as that of its callers.
std::optional<BeforeAfter> charged_cost(const Comparison& comparison, PairId id) {
  const auto charged = [](const Side& side, FunctionId function) {
    double sum = 0;
    for (std::size_t run = 0; run < side.runs(); ++run) {
      sum += side.recorded_cost_in_run(run, function) - side.cost_in_run(run, function);
    }
    return std::max(sum, 0.0) / static_cast<double>(side.runs());
  };
  const BeforeAfter cost{charged(comparison.base(), comparison.pair(id).base),
                         charged(comparison.candidate(), comparison.pair(id).candidate)};
  return cost.base + cost.candidate > 0 && comparison.is_library(id) ? std::optional(cost) : std::nullopt;
}

FunctionRow function_row(const ComparedProfile& profile, const LimitTest& test, const SourceRoots& roots,
                         PairId id) {
  const Comparison& comparison = profile.comparison();
  const auto [before, after, reason] = comparison.pair(id);
  FunctionRow row{.function = demangle(comparison.symbol(id)),
                  .location = locate(comparison, id, roots),
                  .match = std::string(describe(reason)),
                  .hot = profile.is_hot(id),
                  .charged_to_callers = charged_cost(comparison, id)};
  if (before != no_function) {
    row.base = comparison.cost(id).base;
    row.base_calls = comparison.base().ran_inlined(before) ? std::nullopt : comparison.base().calls(before);
  } else {
    row.match = "added";
  }
  if (after != no_function) {
    row.candidate = comparison.cost(id).candidate;
    row.candidate_calls =
        comparison.candidate().ran_inlined(after) ? std::nullopt : comparison.candidate().calls(after);
  } else {
    row.match = "removed";
  }
  if (comparison.cost(id).base + comparison.cost(id).candidate > 0) {
    row.interval = test.interval({.change = profile.main().change({&id, 1})});
  }
  return row;
}

/// Lays the two call trees over each other, so that renamed functions share their frames.
void add_flame(const Comparison& comparison, Breakdown& breakdown) {
  std::map<std::pair<std::uint32_t, PairId>, std::uint32_t> node_of;
  const auto add = [&](const Side& side, const std::vector<PairId>& pair_of, double FlameNode::* cost) {
    const CallTree tree =
        build_call_tree(side.profile(), side.profile().find_metric(breakdown.event).value());
    std::vector<std::uint32_t> merged;
    for (const CallTree::Node& node : tree.nodes) {
      const std::uint32_t parent = node.parent == StackNode::root ? node.parent : merged[node.parent];
      const auto [entry, is_new] = node_of.try_emplace({parent, pair_of[node.function]},
                                                       static_cast<std::uint32_t>(breakdown.flame.size()));
      if (is_new) {
        breakdown.flame.push_back(
            {.parent = parent, .function = demangle(comparison.symbol(pair_of[node.function]))});
      }
      breakdown.flame[merged.emplace_back(entry->second)].*cost += side.per_run(node.cost);
    }
    breakdown.flame_estimated = breakdown.flame_estimated || tree.estimated;
  };
  add(comparison.candidate(), comparison.matching().of_candidate, &FlameNode::candidate);
  add(comparison.base(), comparison.matching().of_base, &FlameNode::base);
}

}  // namespace

Breakdown break_down(const ComparedProfile& profile, const LimitTest& test, const SourceRoots& roots,
                     bool full_detail) {
  const Comparison& comparison = profile.comparison();
  std::vector<std::tuple<double, double, PairId>> ranked;
  for (PairId id = 0; id < comparison.size(); ++id) {
    const auto [before, after, reason] = comparison.pair(id);
    if (!comparison.is_ignored(id) && (comparison.base().ran(before) || comparison.candidate().ran(after) ||
                                       charged_cost(comparison, id))) {
      ranked.emplace_back(-std::abs(comparison.cost(id).growth()), -comparison.cost(id).candidate, id);
    }
  }
  Breakdown breakdown{
      .event = comparison.metric().name, .unit = comparison.metric().unit, .function_count = ranked.size()};
  const auto shown =
      std::span(ranked).first(full_detail ? ranked.size() : std::min(ranked.size(), Breakdown::summary_rows));
  std::ranges::nth_element(ranked, ranked.begin() + std::ssize(shown));
  std::ranges::sort(shown);
  for (const auto& [growth, cost, id] : shown) {
    breakdown.rows.push_back(function_row(profile, test, roots, id));
  }
  if (full_detail) {
    add_flame(comparison, breakdown);
  }
  return breakdown;
}

}  // namespace profgate::report
