#include "diff/rewrites.hpp"

#include <algorithm>

#include "diff/flow_changes.hpp"

namespace profgate {
namespace {

/// A chain of this many tests becomes one test of a bit mask, or one jump through a table.
constexpr double most_lines_a_pass = 8;
constexpr double most_share_of_program = 0.10;

/// Every count that the function's blocks had, some block still has.
bool decides_as_before(const Comparison& comparison, PairId id) {
  return std::ranges::includes(execution_counts(comparison.candidate(), comparison.pair(id).candidate),
                               execution_counts(comparison.base(), comparison.pair(id).base), {},
                               &CountedLines::count, &CountedLines::count);
}

}  // namespace

double growth_from_rewrite(const Comparison& comparison, PairId id, double growth) {
  const auto [base_id, candidate_id, reason] = comparison.pair(id);
  const Side& base = comparison.base();
  const Side& candidate = comparison.candidate();
  if (growth <= 0 || comparison.is_sampled() || !base.ran(base_id) || base.profile().flow_graphs.empty() ||
      candidate.profile().flow_graphs.empty() || comparison.extra_calls(id) > 0) {
    return 0;
  }
  const FlowGraph& before = base.profile().flow_graphs[base_id];
  const FlowGraph& after = candidate.profile().flow_graphs[candidate_id];
  const double iterations = candidate.per_run(after.iterations);
  const bool loops_no_more =
      before.iterations >= 0 && iterations >= 0 && iterations <= base.per_run(before.iterations);
  const double passes = iterations + candidate.calls(candidate_id).value_or(0);
  const bool is_slight = before.shape != after.shape && loops_no_more && growth <= most_lines_a_pass * passes;
  return is_slight && decides_as_before(comparison, id) ? growth : 0;
}

bool may_be_optimised_away(const Comparison& comparison, std::span<const double> growths) {
  return sum(growths) <= most_share_of_program * comparison.total().base;
}

}  // namespace profgate
