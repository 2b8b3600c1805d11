#include "profgate/attribute/attribution.hpp"

#include <algorithm>
#include <cmath>

#include "attribute/culprits.hpp"
#include "attribute/moves.hpp"
#include "attribute/unproven.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/ranking.hpp"

namespace profgate {
namespace {

/// Functions whose change is worth following, largest first. A sampled function counts by its size, since
/// picking by growth would pick lucky noise.
std::vector<PairId> find_movers(const Comparison& comparison) {
  const double least =
      constants::least_followed_share * std::max(comparison.total().base, comparison.total().candidate);
  std::vector<PairId> found;
  Column sizes;
  for (PairId id = 0; id < comparison.size(); ++id) {
    const BeforeAfter& cost = comparison.cost(id);
    if ((comparison.is_sampled() ? cost.base + cost.candidate : std::abs(cost.growth())) > least) {
      found.push_back(id);
      sizes.push_back(std::abs(cost.growth()));
    }
  }
  std::vector<PairId> movers = largest_first(sizes);
  for (PairId& mover : movers) {
    mover = found[mover];
  }
  return movers;
}

/// Functions that are judged together (a move, or one function alone), and who is to blame for their change.
struct Unit {
  std::span<const PairId> members;
  double growth = 0;
  PairId lead = no_pair;
  PairId culprit = no_pair;
  PairId group = no_pair;  ///< The first member of the culprit's own unit.
};

/// In the order of the movers, which must outlive them.
std::vector<Unit> find_units(const Attribution& attribution, std::span<const PairId> movers,
                             CulpritFinder& finder) {
  const auto unit_of = [&](const PairId& id) {
    return attribution.move_of(id).empty() ? std::span(&id, 1) : attribution.move_of(id);
  };
  std::vector<Unit> units;
  units.reserve(movers.size());
  std::vector<bool> seen(attribution.comparison().size());
  for (const PairId& id : movers) {
    const auto members = unit_of(id);
    if (seen[members.front()]) {
      continue;
    }
    seen[members.front()] = true;
    Unit& unit = units.emplace_back(members);
    for (const PairId member : members) {
      unit.growth += attribution.sure_growth(member);
    }
    const double direction = unit.growth < 0 ? -1 : 1;
    unit.lead = std::ranges::max(members, {}, [&](PairId member) {
      return direction * attribution.comparison().cost(member).growth();
    });
    unit.lead = unit.growth > 0 ? finder.lead_of_move(unit.lead, members) : unit.lead;
    unit.culprit = finder.culprit(unit.lead);
    unit.group = unit_of(unit.culprit).front();
  }
  return units;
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

/// A cause before its figures are known.
struct Outline {
  std::span<const PairId> members;
  std::span<const std::uint32_t> units;  ///< Indexes.
};

Cause cause_of(const Attribution& attribution, const Outline& outline, std::span<const Unit> units) {
  Cause cause{.members = outline.members, .change = attribution.change(outline.members)};
  const double direction = cause.change.growth() < 0 ? -1 : 1;
  const Unit& main = units[std::ranges::max(
      outline.units, {}, [&](std::uint32_t unit) { return direction * units[unit].growth; })];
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

/// `order` has the indexes of the units, by group; it is rearranged, and must outlive the outlines, as must
/// `members`, which gets theirs.
std::vector<Outline> outline_causes(const Comparison& comparison, std::span<const Unit> units,
                                    std::span<std::uint32_t> order, std::vector<PairId>& members) {
  std::vector<Outline> outlines;
  outlines.reserve(units.size());
  members.reserve(comparison.size());  // No function is in two units, so they never move.
  const auto add = [&](std::span<const std::uint32_t> joined) {
    const std::size_t first = members.size();
    for (const std::uint32_t unit : joined) {
      members.insert(members.end(), units[unit].members.begin(), units[unit].members.end());
    }
    outlines.emplace_back(std::span(members).subspan(first), joined);
  };
  while (!order.empty()) {
    const std::span group(order.begin(), std::ranges::find_if(order, [&](std::uint32_t unit) {
                            return units[unit].group != units[order.front()].group;
                          }));
    order = order.subspan(group.size());
    auto apart = group.begin();
    if (group.size() > 1) {
      const auto size_of = [&](std::uint32_t unit) { return std::abs(units[unit].growth); };
      const double largest = size_of(std::ranges::max(group, {}, size_of));
      apart = std::ranges::stable_partition(group, [&](std::uint32_t unit) {
                return joins_the_others(comparison, units[unit], largest);
              }).begin();
    }
    if (apart != group.begin()) {
      add({group.begin(), apart});
    }
    for (; apart != group.end(); ++apart) {
      add({apart, 1});
    }
  }
  return outlines;
}

BeforeAfter cost_of(const Comparison& comparison, const Outline& outline) {
  BeforeAfter cost;
  for (const PairId id : outline.members) {
    cost += comparison.cost(id);
  }
  return cost;
}

/// Weighted Bonferroni. The weights depend only on exact figures and on the two sides' sum, which says
/// nothing about which side is slower.
Column error_shares(const Comparison& comparison, std::span<const Outline> outlines) {
  Column sizes(outlines.size());
  Column changed_sizes(outlines.size());
  for (std::size_t i = 0; i < outlines.size(); ++i) {
    const BeforeAfter cost = cost_of(comparison, outlines[i]);
    const bool changed = std::ranges::any_of(outlines[i].members, [&](PairId id) {
      return comparison.extra_calls(id) != 0 || comparison.pair(id).reason > MatchReason::moved_file;
    });
    sizes[i] = cost.base + cost.candidate;
    changed_sizes[i] = changed ? sizes[i] : 0;
  }
  const double all = sum(sizes);
  const double changed = sum(changed_sizes);
  std::ranges::transform(sizes, changed_sizes, sizes.begin(), [&](double size, double changed_size) {
    return changed > 0 ? (size / all + changed_size / changed) / 2 : size / all;
  });
  return sizes;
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
  const std::vector<Unit> units = find_units(*this, movers, finder);
  Column keys(units.size());
  std::ranges::transform(units, keys.begin(),
                         [](const Unit& unit) { return -static_cast<double>(unit.group); });
  auto by_group = largest_first(keys);
  const auto outlines = outline_causes(comparison, units, by_group, members_);
  const Column shares = error_shares(comparison, outlines);
  keys.resize(outlines.size());
  std::ranges::transform(outlines, keys.begin(),
                         [&](const Outline& outline) { return cost_of(comparison, outline).growth(); });
  const auto by_growth = largest_first(keys);
  causes_.resize(outlines.size());
  parallel_ranges(causes_.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t rank = first; rank < end; ++rank) {
      causes_[rank] = cause_of(*this, outlines[by_growth[rank]], units);
      causes_[rank].error_share = shares[by_growth[rank]];
    }
  });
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
