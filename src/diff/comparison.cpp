#include "profgate/diff/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "profgate/model/both_sides.hpp"
#include "profgate/model/capabilities.hpp"
#include "profgate/model/working_set.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/lists.hpp"

namespace profgate {
namespace {

double cheapest_listed(const Side& side) {
  double least = std::numeric_limits<double>::max();
  for (FunctionId id = 0; id < side.profile().functions.size(); ++id) {
    // A function known only from the call graph has no row of its own.
    least = side.cost(id) > 0 ? std::min(least, side.cost(id)) : least;
  }
  return least;
}

/// Beside a flat profile that leaves recursive calls out, a call graph's are left out too.
void omit_recursion(const Side& side, const Side& other, const std::vector<PairId>& pair_of,
                    std::span<std::optional<BeforeAfter>> calls, double BeforeAfter::* slot) {
  if (other.has_call_graph() || !capabilities_of(side.profile()).flat_calls_omit_recursion) {
    return;
  }
  for (const Edge& edge : side.profile().edges) {
    if (auto& counts = calls[pair_of[edge.callee]]; counts && edge.caller == edge.callee) {
      (*counts).*slot -= side.per_run(edge.calls);
    }
  }
}

std::pair<Side, Side> both_sides(const Profile& base, const Profile& candidate, std::string_view metric,
                                 const FunctionTest& is_library) {
  std::array<std::optional<Side>, 2> sides;
  const auto make = [&](std::size_t index) {
    const Profile& profile = index == 0 ? base : candidate;
    sides.at(index).emplace(profile, profile.find_metric(metric).value(), is_library);
  };
  for_both_sides(base.functions.size(), make);
  return {std::move(sides[0]).value(), std::move(sides[1]).value()};
}

}  // namespace

Comparison::Comparison(const Profile& base, const Profile& candidate, const Matching& matching,
                       std::string_view metric, const DiffOptions& options)
    : Comparison(both_sides(base, candidate, metric, options.is_library), matching, options) {}

Comparison::Comparison(std::pair<Side, Side> sides, const Matching& matching, DiffOptions options)
    : options_(std::move(options)),
      base_(std::move(sides.first)),
      candidate_(std::move(sides.second)),
      matching_(&matching),
      costs_(matching.pairs.size()),
      ignored_(costs_.size()),
      library_(costs_.size()) {
  for (PairId id = 0; id < size(); ++id) {
    const auto [before, after, reason] = pair(id);
    ignored_[id] =
        options_.is_ignored && ((base_.ran(before) && options_.is_ignored(base_.profile(), before)) ||
                                (candidate_.ran(after) && options_.is_ignored(candidate_.profile(), after)));
    costs_[id] = ignored_[id] ? BeforeAfter{} : BeforeAfter{base_.cost(before), candidate_.cost(after)};
  }
  count_calls();
  bound_missing_rows();
  for (const BeforeAfter& cost : costs_) {
    // Without self costs, the root's inclusive cost is the whole.
    total_ = this->metric().has_self
                 ? BeforeAfter{total_.base + cost.base, total_.candidate + cost.candidate}
                 : BeforeAfter{std::max(total_.base, cost.base), std::max(total_.candidate, cost.candidate)};
  }
  fit_noise();
}

void Comparison::count_calls() {
  calls_.resize(size());
  for (PairId id = 0; id < size(); ++id) {
    const auto [before, after, reason] = pair(id);
    const bool maybe_cut_off = (before == no_function && base_.profile().cut_short) ||
                               (after == no_function && candidate_.profile().cut_short);
    const auto base_calls = base_.calls(before);
    const auto candidate_calls = candidate_.calls(after);
    if (base_calls && candidate_calls && !maybe_cut_off) {
      calls_[id] = {*base_calls, *candidate_calls};
    }
  }
  omit_recursion(base_, candidate_, matching_->of_base, calls_, &BeforeAfter::base);
  omit_recursion(candidate_, base_, matching_->of_candidate, calls_, &BeforeAfter::candidate);
}

/// A function missing from a report that was cut short cost at most what the last row did.
void Comparison::bound_missing_rows() {
  const double base_bound = base_.profile().cut_short ? cheapest_listed(base_) : 0;
  const double candidate_bound = candidate_.profile().cut_short ? cheapest_listed(candidate_) : 0;
  for (BeforeAfter& cost : costs_) {
    if (cost.base == 0) {
      cost.base = std::min(cost.candidate, base_bound);
    } else if (cost.candidate == 0) {
      cost.candidate = std::min(cost.base, candidate_bound);
    }
  }
}

void Comparison::fit_noise() {
  constexpr std::size_t most_figures = 200;
  if (!is_sampled()) {
    return;
  }
  noise_ = NoiseModel(std::max(base_.per_iteration(base_.metric().sample_cost),
                               candidate_.per_iteration(metric().sample_cost)),
                      constants::run_spread);
  if (base_.runs() + candidate_.runs() > 2) {
    Column sizes(size());
    std::ranges::transform(costs_, sizes.begin(),
                           [](const BeforeAfter& cost) { return cost.base + cost.candidate; });
    auto hot = working_set(sizes, 0.95);
    keep_first(hot, most_figures);
    std::vector<RunValues> figures(hot.size());
    std::ranges::transform(hot, figures.begin(),
                           [&](const PairId& id) { return run_values({&id, 1}, &Side::cost_in_run); });
    noise_.calibrate(figures);
  }
}

std::pair<const Profile&, FunctionId> Comparison::newest(PairId id) const {
  if (pair(id).candidate == no_function) {
    return {base_.profile(), pair(id).base};
  }
  return {candidate_.profile(), pair(id).candidate};
}

std::string_view Comparison::symbol(PairId id) const {
  const auto [profile, function] = newest(id);
  return profile.symbol(function);
}

bool Comparison::is_library(PairId id) const {
  if (pair(id).candidate != no_function && !candidate_.library().empty()) {
    return candidate_.library()[pair(id).candidate];
  }
  if (!library_[id]) {
    library_[id] = std::apply(options_.is_library, newest(id));
  }
  return *library_[id];
}

double Comparison::extra_calls(PairId id) const {
  const BeforeAfter counts = calls(id).value_or(BeforeAfter{});
  const bool maybe_lost =
      !calls_are_exact() && std::abs(counts.growth()) < std::min(counts.base, counts.candidate);
  return maybe_lost ? 0 : counts.growth();
}

std::vector<CallChange> Comparison::calls_along(PairId id, Direction direction) const {
  std::map<std::pair<PairId, PairId>, CallChange> by_ends;
  const auto add = [&](const Side& side, FunctionId function, const std::vector<PairId>& pair_of,
                       double BeforeAfter::* slot, bool CallChange::* inlined) {
    if (function == no_function || !side.has_call_graph()) {
      return;
    }
    for (const std::uint32_t index : (side.graph().*direction)(function)) {
      const Edge& edge = side.profile().edges[index];
      const CallChange blank{pair_of[edge.caller], pair_of[edge.callee], BeforeAfter{}, {}};
      CallChange& entry = by_ends.try_emplace({blank.caller, blank.callee}, blank).first->second;
      entry.cost.*slot = side.inclusive().edges.empty() ? 0 : side.per_run(side.inclusive().edges[index]);
      entry.*inlined = edge.inlined > 0;
      if (edge.calls == unknown_calls) {
        entry.calls.reset();
      } else if (entry.calls) {
        (*entry.calls).*slot = side.per_run(add_calls(edge.calls, edge.inlined));
      }
    }
  };
  add(base_, pair(id).base, matching_->of_base, &BeforeAfter::base, &CallChange::was_inlined);
  add(candidate_, pair(id).candidate, matching_->of_candidate, &BeforeAfter::candidate,
      &CallChange::is_inlined);
  std::vector<CallChange> changes(by_ends.size());
  std::ranges::transform(by_ends, changes.begin(), [](const auto& entry) { return entry.second; });
  return changes;
}

RunValues Comparison::run_values(std::span<const PairId> members, CostInRun cost_in_run) const {
  const auto sums = [&](const Side& side, FunctionId FunctionPair::* function) {
    Column values(side.runs());
    for (std::size_t run = 0; run < values.size(); ++run) {
      for (const PairId id : members) {
        values[run] += ignored_[id] ? 0 : (side.*cost_in_run)(run, pair(id).*function);
      }
    }
    return values;
  };
  return {sums(base_, &FunctionPair::base), sums(candidate_, &FunctionPair::candidate)};
}

Change Comparison::with_layout_noise(Change change) const {
  change.bias_variance = is_sampled() ? std::pow(constants::layout_spread, 2) : 0;
  return change;
}

Change Comparison::change(std::span<const PairId> members) const {
  Change result = with_layout_noise(noise_.change(run_values(members, &Side::cost_in_run)));
  result.base = result.candidate = 0;
  for (const PairId id : members) {
    result.base += costs_[id].base;
    result.candidate += costs_[id].candidate;
  }
  return result;
}

Change Comparison::recorded_change(PairId id) const {
  return with_layout_noise(noise_.change(run_values({&id, 1}, &Side::recorded_cost_in_run)));
}

Change Comparison::change(const BeforeAfter& means) const {
  return with_layout_noise(noise_.change(means.base, base_.runs(), means.candidate, candidate_.runs()));
}

Change Comparison::total_change() const {
  std::vector<PairId> all(size());
  std::iota(all.begin(), all.end(), 0);
  Change result = metric().has_self ? change(all) : change(total_);
  result.bias_variance = 0;  // The limit on total time leaves room for layout.
  return result;
}

}  // namespace profgate
