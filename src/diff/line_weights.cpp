#include "diff/line_weights.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <set>

namespace profgate {
namespace {

/// The lines that a call itself adds: the call site, the callee's first line, a local and the return.
constexpr double lines_per_call = 5;

/// What some functions executed on one side.
struct Executed {
  Column branches;
  double lines = 0;  ///< No path between two branches is longer.

  /// Returns how many branches the function executed.
  double add(const Side& side, FunctionId id) {
    if (!side.ran(id)) {
      return 0;
    }
    const std::size_t first = branches.size();
    for (const std::int64_t count : side.profile().branches_of(id)) {
      branches.push_back(side.per_run(count));
    }
    for (const Block& block : side.profile().blocks_of(id)) {
      lines += block.count > 0 ? block.weight : 0;
    }
    return sum(std::span(branches).subspan(first));
  }
};

/// The growth beyond what `steps` more or fewer executed branches could account for.
double beyond_reach(double growth, double steps, const Executed& before, const Executed& after) {
  return growth - std::clamp(growth, -steps * before.lines, steps * after.lines);
}

using ArmPairs = std::set<std::pair<double, double>>;

/// The two arms of a branch are neighbours in the list.
ArmPairs neighbouring_arms(const Column& branches) {
  ArmPairs pairs;
  for (std::size_t i = 1; i < branches.size(); ++i) {
    pairs.emplace(branches[i - 1], branches[i]);
  }
  return pairs;
}

/// Set side by side by size, a branch that now goes the other way looks unchanged. Its arms have swapped
/// their counts; or both counts are gone, and the rare one has none like it in its place. This is how often
/// such branches may have turned.
double turned_branches(const Column& before, const Column& after) {
  const ArmPairs old_pairs = neighbouring_arms(before);
  const ArmPairs new_pairs = neighbouring_arms(after);
  const std::set<double> old_counts(before.begin(), before.end());
  const std::set<double> new_counts(after.begin(), after.end());
  std::set<double> arrived;
  std::ranges::set_difference(new_counts, old_counts, std::inserter(arrived, arrived.end()));
  double turned = 0;
  for (const auto& [first, second] : old_pairs) {
    const auto [rare, common] = std::minmax(first, second);
    const bool swapped = !new_pairs.contains({first, second}) && new_pairs.contains({second, first}) &&
                         !old_pairs.contains({second, first});
    const bool replaced = rare > 0 && !new_counts.contains(rare) && !new_counts.contains(common) &&
                          arrived.lower_bound(rare / 2) == arrived.upper_bound(rare * 2);
    turned += swapped || replaced ? common - rare : 0;
  }
  return turned;
}

double weights_in_function(const Comparison& comparison, PairId id) {
  const auto [base_id, candidate_id, reason] = comparison.pair(id);
  const Side& base = comparison.base();
  const Side& candidate = comparison.candidate();
  const auto old_blocks = base.profile().blocks_of(base_id);
  const auto new_blocks = candidate.profile().blocks_of(candidate_id);
  if (base.profile().flow_graphs[base_id].shape == candidate.profile().flow_graphs[candidate_id].shape &&
      old_blocks.size() == new_blocks.size()) {
    double growth = 0;
    for (std::size_t i = 0; i < new_blocks.size(); ++i) {
      growth += candidate.per_run(new_blocks[i].count) *
                (static_cast<double>(new_blocks[i].weight) - old_blocks[i].weight);
    }
    return growth;
  }
  // Layout also makes the compiler add empty blocks, but never branches.
  Executed before;
  Executed after;
  before.add(base, base_id);
  after.add(candidate, candidate_id);
  double steps = std::abs(comparison.extra_calls(id));
  if (before.branches.size() != after.branches.size()) {
    steps += turned_branches(before.branches, after.branches);
    for (Column* branches : {&before.branches, &after.branches}) {
      std::ranges::sort(*branches, std::greater<>());
    }
    const std::size_t size = std::max(before.branches.size(), after.branches.size());
    before.branches.resize(size);
    after.branches.resize(size);
  }
  for (std::size_t i = 0; i < before.branches.size(); ++i) {
    steps += std::abs(after.branches[i] - before.branches[i]);
  }
  return beyond_reach(comparison.cost(id).growth(), steps, before, after);
}

/// A new function with no branch and no more lines than a call needs may leave no trace in its caller.
bool is_extracted_expression(const Comparison& comparison, PairId id) {
  return comparison.candidate().profile().branches_of(comparison.pair(id).candidate).empty() &&
         comparison.cost(id).candidate <= lines_per_call * comparison.extra_calls(id) &&
         !comparison.is_library(id);
}

/// Casts that exist as functions only in an unoptimised build.
bool is_library_cast(std::string_view symbol) {
  static constexpr std::array<std::string_view, 4> prefixes{"_ZSt7forwardI", "_ZSt4moveIR",
                                                            "_ZSt11__addressofI", "_ZSt9addressofI"};
  return std::ranges::any_of(prefixes, [&](auto prefix) { return symbol.starts_with(prefix); });
}

/// What some members of a move gave up, and what others took on.
struct Exchange {
  double given = 0;
  double taken = 0;

  void add(double growth) { (growth > 0 ? taken : given) += std::abs(growth); }
  [[nodiscard]] double net() const { return taken - given; }
  [[nodiscard]] bool is_mutual() const {
    return given > 0 && std::min(given, taken) >= std::max(given, taken) / 3;
  }
};

/// Moved code takes its lines along, so within a move only the sums can be compared.
void weigh_move(const Comparison& comparison, std::span<const PairId> members, Column& from_weights) {
  Executed before;
  Executed after;
  Exchange work;
  Exchange branches;
  double base_work = 0;
  for (const PairId id : members) {
    work.add(comparison.cost(id).growth());
    branches.add(after.add(comparison.candidate(), comparison.pair(id).candidate) -
                 before.add(comparison.base(), comparison.pair(id).base));
    base_work += comparison.cost(id).base;
  }
  const bool really_moved = work.is_mutual() || branches.is_mutual();
  double growth = work.net();
  double new_calls = 0;
  for (const PairId id : members) {
    from_weights[id] = really_moved ? 0 : from_weights[id];
    growth -= from_weights[id];
    new_calls +=
        comparison.cost(id).growth() > from_weights[id] ? std::max(0.0, comparison.extra_calls(id)) : 0;
  }
  // The compiler drops or adds a few branches as code moves, and these stand for ordinary stretches of it.
  const double long_stretch = 4 * base_work / std::max(sum(before.branches), 1.0);
  before.lines = std::min(before.lines, long_stretch);
  after.lines = std::min(after.lines, long_stretch);
  // A condition that becomes a function is tested once more, by its caller.
  const double steps = std::abs(branches.net()) -
                       (branches.net() > 0 && branches.given > 0 ? std::min(branches.net(), new_calls) : 0);
  double excused = really_moved ? beyond_reach(growth, steps, before, after) : 0;
  if (growth > 0 && (really_moved || branches.net() <= 0.01 * sum(before.branches))) {
    excused = std::max(excused, std::min(growth, lines_per_call * new_calls));
  }
  from_weights[*std::ranges::max_element(members, {},
                                         [&](PairId id) { return comparison.cost(id).growth(); })] += excused;
}

}  // namespace

Column growth_from_weights(const Comparison& comparison, std::span<const std::vector<PairId>> moves) {
  Column from_weights(comparison.size());
  if (comparison.metric().name != "work" || comparison.base().profile().flow_graphs.empty() ||
      comparison.candidate().profile().flow_graphs.empty()) {
    return from_weights;
  }
  for (PairId id = 0; id < comparison.size(); ++id) {
    const BeforeAfter& cost = comparison.cost(id);
    if (cost.growth() != 0 && is_library_cast(comparison.symbol(id))) {
      from_weights[id] = cost.growth();
    } else if (cost.base > 0 && cost.candidate > 0 && cost.growth() != 0) {
      from_weights[id] = weights_in_function(comparison, id);
    } else if (comparison.started(id) && is_extracted_expression(comparison, id)) {
      from_weights[id] = cost.candidate;
    }
  }
  for (const auto& members : moves) {
    weigh_move(comparison, members, from_weights);
  }
  return from_weights;
}

}  // namespace profgate
