#include "attribute/flow_changes.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "profgate/model/capabilities.hpp"
#include "profgate/util/lists.hpp"

namespace profgate {
namespace {

/// More than this many changed counts in one function tell no more about it.
constexpr std::size_t most_counts = 12;

bool counts_executions(const Side& side) { return capabilities_of(side.profile()).counts_source_lines; }

/// Merges entries with equal counts, and drops those that cancel out.
void merge_equal_counts(std::vector<CountedLines>& counts) {
  std::ranges::sort(counts, {}, &CountedLines::count);
  std::size_t kept = 0;
  for (const CountedLines entry : counts) {
    if (kept > 0 && counts[kept - 1].count == entry.count) {
      counts[kept - 1].lines += entry.lines;
    } else {
      counts[kept++] = entry;
    }
  }
  counts.resize(kept);
  std::erase_if(counts, [](const CountedLines& entry) { return entry.work() == 0; });
}

/// Those of the counts that have more lines than before or, for a `sign` of -1, fewer.
std::span<const CountedLines> heaviest(std::span<const CountedLines> difference, double sign,
                                       std::pmr::polymorphic_allocator<> arena) {
  auto* const first = arena.allocate_object<CountedLines>(difference.size());
  auto* last = first;
  for (const auto [count, lines] : difference) {
    if (sign * lines > 0) {
      std::construct_at(last++, count, sign * lines);
    }
  }
  const std::span counts(first, last);
  std::ranges::sort(counts, {},
                    [](const CountedLines& entry) { return std::pair(-entry.work(), entry.count); });
  return first_items(counts, most_counts);
}

bool is_edited(const Comparison& comparison, PairId id) {
  const auto [before, after, reason] = comparison.pair(id);
  const Profile& base = comparison.base().profile();
  const Profile& candidate = comparison.candidate().profile();
  if (before == no_function || after == no_function) {
    return true;
  }
  if (base.flow_graphs.empty() || candidate.flow_graphs.empty()) {
    return comparison.base().lines(before).size() != comparison.candidate().lines(after).size();
  }
  return base.flow_graphs[before].shape != candidate.flow_graphs[after].shape ||
         !std::ranges::equal(base.blocks_of(before), candidate.blocks_of(after), {}, &Block::weight,
                             &Block::weight);
}

FlowChange flow_change(const Comparison& comparison, const ChangedFunction& function,
                       std::pmr::polymorphic_allocator<> arena) {
  thread_local std::vector<CountedLines> difference;
  difference.clear();
  add_execution_counts(comparison.candidate(), comparison.pair(function.pair).candidate, 1, difference);
  add_execution_counts(comparison.base(), comparison.pair(function.pair).base, -1, difference);
  merge_equal_counts(difference);
  FlowChange change{function, heaviest(difference, 1, arena), heaviest(difference, -1, arena)};
  auto* const deltas = arena.allocate_object<double>(change.gained.size() * change.lost.size());
  std::size_t count = 0;
  for (const CountedLines& gained : change.gained) {
    for (const CountedLines& lost : change.lost) {
      // Where the code is the same, lines keep their number as they move to another count.
      if (change.edited || gained.lines == lost.lines ||
          change.gained.size() * change.lost.size() <= most_counts) {
        deltas[count++] = gained.count - lost.count;
      }
    }
  }
  change.deltas = {deltas, count};
  return change;
}

}  // namespace

void add_execution_counts(const Side& side, FunctionId id, double sign, std::vector<CountedLines>& counts) {
  if (id == no_function || !counts_executions(side)) {
    return;
  }
  const auto blocks = side.profile().blocks_of(id);
  counts.reserve(counts.size() + blocks.size());
  std::int64_t previous = 0;
  for (const Block& block : blocks) {
    if (block.count != 0) {
      if (std::exchange(previous, block.count) != block.count) {
        counts.push_back({side.per_run(block.count), 0});
      }
      counts.back().lines += sign * block.weight;
    }
  }
  if (side.profile().flow_graphs.empty()) {
    for (const LineCost& line : side.lines(id)) {
      counts.push_back({line.cost, sign});
    }
  }
}

std::vector<CountedLines> execution_counts(const Side& side, FunctionId id) {
  std::vector<CountedLines> counts;
  add_execution_counts(side, id, 1, counts);
  merge_equal_counts(counts);
  return counts;
}

FlowChanges::FlowChanges(const Comparison& comparison)
    : comparison_(comparison),
      available_(!comparison.has_call_graph() && counts_executions(comparison.candidate())),
      places_(available_ ? comparison.size() : 0, no_pair) {
  for (PairId id = 0; id < places_.size(); ++id) {
    const auto [before, after, reason] = comparison.pair(id);
    // An edit can leave the work as it was, and still change what the function calls.
    if (comparison.base().cost(before) != comparison.candidate().cost(after) ||
        comparison.extra_calls(id) != 0 ||
        (comparison.candidate().cost(after) > 0 && !comparison.base().profile().flow_graphs.empty() &&
         is_edited(comparison, id))) {
      places_[id] = static_cast<std::uint32_t>(changed_.size());
      changed_.push_back({id, is_edited(comparison, id)});
    }
  }
  changes_.resize(changed_.size());
}

const FlowChange* FlowChanges::find(PairId pair) const {
  if (pair >= places_.size() || places_[pair] == no_pair) {
    return nullptr;
  }
  const FlowChange*& change = changes_[places_[pair]];
  if (change == nullptr) {
    std::pmr::polymorphic_allocator<> arena(&arena_);
    change = arena.new_object<FlowChange>(flow_change(comparison_, changed_[places_[pair]], arena));
  }
  return change;
}

}  // namespace profgate
