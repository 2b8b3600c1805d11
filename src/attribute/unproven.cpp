#include "attribute/unproven.hpp"

#include <algorithm>
#include <iterator>

#include "attribute/flow_changes.hpp"
#include "profgate/diff/libc_variants.hpp"
#include "profgate/diff/loader_start.hpp"
#include "profgate/model/capabilities.hpp"
#include "profgate/stats/constants.hpp"

namespace profgate {
namespace {

/// What one function executed on one side.
struct Executed {
  double branches = 0;
  double lines = 0;  ///< Those that ran at all: no path between two branches is longer.

  Executed(const Side& side, FunctionId id) {
    if (!side.ran(id)) {
      return;
    }
    for (const std::int64_t count : side.profile().branches_of(id)) {
      branches += side.per_run(count);
    }
    for (const Block& block : side.profile().blocks_of(id)) {
      lines += block.count > 0 ? block.weight : 0;
    }
  }
};

const FlowGraph& flow_graph_of(const Side& side, FunctionId id) { return side.profile().flow_graphs[id]; }

bool has_same_shape(const Comparison& comparison, PairId id) {
  const auto [before, after, reason] = comparison.pair(id);
  if (before == no_function || after == no_function) {
    return false;
  }
  const FlowGraph& old_graph = flow_graph_of(comparison.base(), before);
  const FlowGraph& new_graph = flow_graph_of(comparison.candidate(), after);
  return old_graph.shape == new_graph.shape && old_graph.block_count == new_graph.block_count;
}

/// For one flow graph on both sides: the growth that comes from more lines in its blocks.
double growth_in_lines(const Comparison& comparison, PairId id) {
  const auto before = comparison.base().profile().blocks_of(comparison.pair(id).base);
  const auto after = comparison.candidate().profile().blocks_of(comparison.pair(id).candidate);
  double growth = 0;
  for (std::size_t i = 0; i < after.size(); ++i) {
    growth += comparison.candidate().per_run(after[i].count) *
              (static_cast<double>(after[i].weight) - before[i].weight);
  }
  return growth;
}

/// How often the baseline took arms of branches whose counts are gone. In a function that is called and loops
/// as before, those branches now go another way.
double turned_branches(const Comparison& comparison, PairId id) {
  const auto arms_of = [](const Side& side, FunctionId function) {
    Column arms;
    for (const std::int64_t count : side.profile().branches_of(function)) {
      arms.push_back(side.per_run(count));
    }
    std::ranges::sort(arms);
    return arms;
  };
  Column gone;
  std::ranges::set_difference(arms_of(comparison.base(), comparison.pair(id).base),
                              arms_of(comparison.candidate(), comparison.pair(id).candidate),
                              std::back_inserter(gone));
  return sum(gone);
}

/// Layout adds no branches and turns none, so this is the growth beyond what those can account for.
double growth_beyond_branches(const Comparison& comparison, std::span<const PairId> members,
                              double turned = 0) {
  double growth = 0;
  double steps = 0;
  double longest_path = 0;
  double new_calls = 0;
  bool gave_branches = false;
  for (const PairId id : members) {
    const Executed before(comparison.base(), comparison.pair(id).base);
    const Executed after(comparison.candidate(), comparison.pair(id).candidate);
    growth += comparison.cost(id).growth();
    steps += after.branches - before.branches;
    longest_path = std::max({longest_path, before.lines, after.lines});
    gave_branches = gave_branches || after.branches < before.branches;
    // Calls to a helper that came or went may only stand for code that was extracted or inlined.
    if (comparison.is_library(id) || !(comparison.started(id) || comparison.stopped(id))) {
      steps += members.size() == 1 ? comparison.extra_calls(id) : 0;
    } else {
      new_calls += std::max(0.0, comparison.extra_calls(id));
    }
  }
  // A condition that becomes a function is tested once more, by its caller.
  steps -= gave_branches ? std::clamp(steps, 0.0, new_calls) : 0;
  return growth - std::clamp(growth, (std::min(steps, 0.0) - turned) * longest_path,
                             (std::max(steps, 0.0) + turned) * longest_path);
}

/// Whether `all` has a block or line for every count in `some`.
bool has_counts_of(std::span<const CountedLines> all, std::span<const CountedLines> some) {
  return std::ranges::includes(all, some, {}, &CountedLines::count, &CountedLines::count);
}

Unproven unproven_in_function(const Comparison& comparison, PairId id) {
  const auto [before, after, reason] = comparison.pair(id);
  const Side& base = comparison.base();
  const Side& candidate = comparison.candidate();
  const bool has_graphs = !base.profile().flow_graphs.empty() && !candidate.profile().flow_graphs.empty();
  if (has_graphs && has_same_shape(comparison, id)) {
    return {.layout = growth_in_lines(comparison, id)};
  }
  const double growth = comparison.cost(id).growth();
  const auto old_counts = execution_counts(base, before);
  const auto new_counts = execution_counts(candidate, after);
  const bool runs_as_before =
      base.ran(before) && comparison.extra_calls(id) <= 0 && has_counts_of(new_counts, old_counts);
  if (!has_graphs) {
    return {.layout = runs_as_before && has_counts_of(old_counts, new_counts) ? growth : 0};
  }
  if (!base.ran(before) || !candidate.ran(after)) {
    return {.layout = growth_beyond_branches(comparison, {&id, 1})};
  }
  const double old_rounds = base.per_run(flow_graph_of(base, before).iterations);
  const double new_rounds = candidate.per_run(flow_graph_of(candidate, after).iterations);
  const bool same_rounds = new_rounds == old_rounds && comparison.extra_calls(id) == 0;
  const double layout = growth_beyond_branches(
      comparison, {&id, 1}, same_rounds && !runs_as_before ? turned_branches(comparison, id) : 0);
  // A `switch` written as a chain of `||` keeps the old counts, adds others, and loops no more.
  const bool may_merge = runs_as_before && growth > 0 && new_rounds >= 0 && new_rounds <= old_rounds;
  return {.layout = layout, .branches = may_merge ? growth - layout : 0};
}

}  // namespace

std::vector<Unproven> find_unproven(const Comparison& comparison,
                                    std::span<const std::vector<PairId>> moves) {
  std::vector<Unproven> unproven(comparison.size());
  std::ranges::transform(growth_from_other_libc(comparison), unproven.begin(),
                         [](double growth) { return Unproven{.libc = growth}; });
  const Column at_start = growth_in_loader_start(comparison);
  for (PairId id = 0; id < at_start.size(); ++id) {
    unproven[id].libc = at_start[id] != 0 ? at_start[id] : unproven[id].libc;
  }
  const Profile& candidate = comparison.candidate().profile();
  if (!capabilities_of(candidate).counts_source_lines || &comparison.metric() != &candidate.metrics.front()) {
    return unproven;
  }
  const auto growth = [&](PairId id) { return comparison.cost(id).growth(); };
  for (PairId id = 0; id < comparison.size(); ++id) {
    unproven[id] = growth(id) == 0 ? Unproven{} : unproven_in_function(comparison, id);
  }
  const bool has_graphs = !candidate.flow_graphs.empty() && !comparison.base().profile().flow_graphs.empty();
  for (const auto& members : moves) {
    // Moved code takes its lines and branches along, so only the sums can be compared.
    if (has_graphs &&
        !std::ranges::all_of(members, [&](PairId id) { return has_same_shape(comparison, id); })) {
      std::ranges::for_each(members, [&](PairId id) { unproven[id] = {}; });
      unproven[std::ranges::max(members, {}, growth)].layout = growth_beyond_branches(comparison, members);
    }
  }
  Unproven all;
  std::ranges::for_each(unproven, [&](const Unproven& part) { all += part; });
  if (all.branches > constants::most_merged_share * comparison.total().base) {
    std::ranges::for_each(unproven, [](Unproven& part) { part.branches = 0; });
  }
  return unproven;
}

}  // namespace profgate
