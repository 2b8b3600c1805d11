#include "profgate/attribute/attribution.hpp"

#include <algorithm>
#include <cmath>

#include "attribute/culprits.hpp"
#include "attribute/moves.hpp"
#include "attribute/unproven.hpp"
#include "profgate/stats/constants.hpp"

namespace profgate {
namespace {

/// As a stable sort, but it works each key out once, and moves each item once.
template <class Item>
void sort_largest_first(std::vector<Item>& items, const auto& key_of) {
  std::vector<std::pair<double, std::size_t>> order(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    order[i] = {key_of(items[i]), i};
  }
  std::ranges::stable_sort(order, std::greater<>(), &std::pair<double, std::size_t>::first);
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const auto& [key, index] : order) {
    sorted.push_back(std::move(items[index]));
  }
  items = std::move(sorted);
}

/// Functions whose change is worth following, largest first. A sampled function counts by its size, since
/// picking by growth would pick lucky noise.
std::vector<PairId> find_movers(const Comparison& comparison) {
  const double least =
      constants::least_followed_share * std::max(comparison.total().base, comparison.total().candidate);
  std::vector<PairId> movers;
  for (PairId id = 0; id < comparison.size(); ++id) {
    const BeforeAfter& cost = comparison.cost(id);
    if ((comparison.is_sampled() ? cost.base + cost.candidate : std::abs(cost.growth())) > least) {
      movers.push_back(id);
    }
  }
  sort_largest_first(movers, [&](PairId id) { return std::abs(comparison.cost(id).growth()); });
  return movers;
}

/// Functions that are judged together (a move, or one function alone), and who is to blame for their change.
struct Unit {
  std::vector<PairId> members;
  double growth = 0;
  PairId lead = no_pair;
  PairId culprit = no_pair;
};

/// Indexed by the first member of the culprit's own unit.
std::vector<std::vector<Unit>> units_by_culprit(const Attribution& attribution,
                                                std::span<const PairId> movers, CulpritFinder& finder) {
  const auto unit_of = [&](const PairId& id) {
    return attribution.move_of(id).empty() ? std::span(&id, 1) : attribution.move_of(id);
  };
  std::vector<std::vector<Unit>> groups(attribution.comparison().size());
  std::vector<bool> seen(attribution.comparison().size());
  for (const PairId& id : movers) {
    const auto members = unit_of(id);
    if (seen[members.front()]) {
      continue;
    }
    seen[members.front()] = true;
    Unit unit{{members.begin(), members.end()}};
    for (const PairId member : members) {
      unit.growth += attribution.sure_growth(member);
    }
    const double direction = unit.growth < 0 ? -1 : 1;
    unit.lead = std::ranges::max(members, {}, [&](PairId member) {
      return direction * attribution.comparison().cost(member).growth();
    });
    unit.lead = unit.growth > 0 ? finder.lead_of_move(unit.lead, members) : unit.lead;
    unit.culprit = finder.culprit(unit.lead);
    groups[unit_of(unit.culprit).front()].push_back(std::move(unit));
  }
  return groups;
}

std::optional<double> ratio_by_calls(const Comparison& comparison, const Cause& cause) {
  double priced = 0;
  for (const PairId id : cause.members) {
    const auto calls = comparison.calls(id);
    if (id == cause.culprit || !calls || calls->base == 0 || !comparison.calls_are_exact()) {
      return std::nullopt;
    }
    priced += comparison.cost(id).base * calls->candidate / calls->base;
  }
  return cause.change.base > 0 ? std::optional(priced / cause.change.base) : std::nullopt;
}

Cause cause_of(const Attribution& attribution, std::span<const Unit> units) {
  Cause cause;
  for (const Unit& unit : units) {
    cause.members.insert(cause.members.end(), unit.members.begin(), unit.members.end());
  }
  cause.change = attribution.change(cause.members);
  const double direction = cause.change.growth() < 0 ? -1 : 1;
  const Unit& main =
      *std::ranges::max_element(units, {}, [&](const Unit& unit) { return direction * unit.growth; });
  cause.culprit = main.culprit;
  cause.lead = main.lead;
  cause.ratio_by_calls = ratio_by_calls(attribution.comparison(), cause);
  return cause;
}

/// Whether a unit says something about its culprit's change. One that barely changed, or that only has noise
/// to add, would water the others down, and is tested alone.
bool joins_the_others(const Comparison& comparison, const Unit& unit, double largest_growth) {
  const PairId first = unit.members.front();
  if (unit.members.size() > 1 || comparison.started(first) || comparison.stopped(first)) {
    return true;
  }
  if (!comparison.is_sampled()) {
    const bool is_too_small_to_dilute =
        comparison.cost(first).base <= largest_growth / constants::negligible_ratio;
    return first != unit.culprit || std::abs(unit.growth) >= largest_growth / constants::negligible_ratio ||
           is_too_small_to_dilute;
  }
  return first != unit.culprit &&
         std::abs(comparison.extra_calls(first)) >
             constants::least_call_change * comparison.calls(first).value_or(BeforeAfter{}).base;
}

/// Weighted Bonferroni. The weights depend only on exact figures and on the two sides' sum, which says
/// nothing about which side is slower.
void share_error_rate(const Comparison& comparison, std::vector<Cause>& causes) {
  const auto size = [](const Cause& cause) { return cause.change.base + cause.change.candidate; };
  const auto changed_size = [&](const Cause& cause) {
    const bool changed = std::ranges::any_of(cause.members, [&](PairId id) {
      return comparison.extra_calls(id) != 0 || comparison.pair(id).reason > MatchReason::moved_file;
    });
    return changed ? size(cause) : 0;
  };
  double all = 0;
  double changed = 0;
  for (const Cause& cause : causes) {
    all += size(cause);
    changed += changed_size(cause);
  }
  for (Cause& cause : causes) {
    cause.error_share =
        changed > 0 ? (size(cause) / all + changed_size(cause) / changed) / 2 : size(cause) / all;
  }
}

}  // namespace

Attribution::Attribution(const Comparison& comparison)
    : comparison_(&comparison), drift_(comparison), move_index_(comparison.size(), no_pair) {
  const auto movers = find_movers(comparison);
  const FlowChanges changes(comparison);
  const InferredCallers inferred(comparison, changes);
  moves_ = find_moves(comparison, movers, changes, inferred);
  for (std::uint32_t index = 0; index < moves_.size(); ++index) {
    for (const PairId id : moves_[index]) {
      move_index_[id] = index;
    }
  }
  unproven_ = find_unproven(comparison, moves_);

  CulpritFinder finder(comparison, changes, inferred);
  causes_.reserve(movers.size());
  for (std::vector<Unit>& units : units_by_culprit(*this, movers, finder)) {
    if (units.size() <= 1) {
      std::ranges::for_each(units, [&](const Unit& unit) { causes_.push_back(cause_of(*this, {&unit, 1})); });
      continue;
    }
    const double largest =
        std::abs(std::ranges::max(units, {}, [](const Unit& unit) { return std::abs(unit.growth); }).growth);
    const auto apart = std::ranges::stable_partition(
        units, [&](const Unit& unit) { return joins_the_others(comparison, unit, largest); });
    if (apart.size() < units.size()) {
      causes_.push_back(cause_of(*this, {units.begin(), apart.begin()}));
    }
    for (const Unit& unit : apart) {
      causes_.push_back(cause_of(*this, {&unit, 1}));
    }
  }
  share_error_rate(comparison, causes_);
  sort_largest_first(causes_, [](const Cause& cause) { return cause.change.growth(); });
}

std::span<const Cause> Attribution::causes_behind(double total_growth) const {
  const double least =
      std::max(constants::least_culprit_part * total_growth * comparison_->total().base, 0.0);
  return {causes_.begin(), std::ranges::partition_point(
                               causes_, [&](const Cause& cause) { return cause.change.growth() > least; })};
}

std::span<const PairId> Attribution::move_of(PairId id) const {
  return move_index_[id] == no_pair ? std::span<const PairId>() : moves_[move_index_[id]];
}

Change Attribution::change(std::span<const PairId> members) const {
  Change result = comparison_->change(members);
  for (const PairId id : members) {
    result.unproven += unproven_[id];
  }
  result.drift = drift_.apart_from(members);
  return result;
}

Change Attribution::total() const {
  Change result = comparison_->total_change();
  for (const Unproven& part : unproven_) {
    result.unproven += part;
  }
  result.drift = drift_.for_total();
  return result;
}

}  // namespace profgate
