#include "attribute/culprits.hpp"

#include <algorithm>
#include <cmath>

#include "profgate/attribute/guilty_lines.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/symbols/name.hpp"

namespace profgate {
namespace {

/// The calls to the function whose cost grew most.
std::optional<CallChange> most_grown_way_in(const Comparison& comparison, PairId id) {
  const auto callers = comparison.callers(id);
  const auto growth = [](const CallChange& entry) { return entry.cost.growth(); };
  return callers.empty() ? std::nullopt : std::optional(std::ranges::max(callers, {}, growth));
}

}  // namespace

CulpritFinder::CulpritFinder(const Comparison& comparison, const FlowChanges& changes,
                             const InferredCallers& inferred)
    : comparison_(comparison), changes_(changes), inferred_(inferred), origin_(comparison.size(), no_pair) {}

/// At the baseline's cost per call, the change in calls makes up at least half of the change in cost.
bool CulpritFinder::calls_explain(PairId id) const {
  const double extra = comparison_.extra_calls(id);
  if (comparison_.started(id) && changes_.available()) {
    return !changes_.find(id)->edited;  // It was there all along, and someone began to call it.
  }
  if (extra == 0 || comparison_.started(id) || comparison_.stopped(id)) {
    return false;
  }
  // Unrolling alone changes the estimate for an inlined function, so its lines must bear that out.
  if (comparison_.calls_are_estimated(id) && !runs_alike(comparison_, id) &&
      special_member(comparison_.symbol(id)) == SpecialMember::none) {
    return false;
  }
  const double base_calls = comparison_.calls(id)->base;
  const BeforeAfter& cost = comparison_.cost(id);
  const bool makes_up_half = std::abs(extra) * cost.base >= std::abs(cost.growth()) * base_calls / 2;
  if (comparison_.is_sampled()) {
    // Noise may hide the growth, or even reverse it.
    return std::abs(extra) >= constants::least_call_change * base_calls && makes_up_half;
  }
  // A few calls say little about the price of a thousand times as many, so large changes go by their ratios.
  const bool is_greater_factor = base_calls > 0 && extra > base_calls &&
                                 std::pow(1 + extra / base_calls, 2) * cost.base >= cost.candidate;
  return extra * cost.growth() > 0 && (is_greater_factor || makes_up_half);
}

/// The library runs only because it is asked to. So do a copy and a destructor that are new, and new code
/// that other new code calls.
bool CulpritFinder::only_serves(PairId id) const {
  if (comparison_.is_library(id) || !is_new(id)) {
    return comparison_.is_library(id);
  }
  const auto main = most_grown_way_in(comparison_, id);
  return special_member(comparison_.symbol(id)) != SpecialMember::none ||
         (main && (is_new(main->caller) || comparison_.is_library(main->caller)));
}

/// Known only where each call's cost is. Another instance of a template, or an overload, is new too if it has
/// only its name in common with the one before.
bool CulpritFinder::is_new(PairId id) const {
  if (!comparison_.has_edge_costs() || comparison_.pair(id).reason != MatchReason::signature) {
    return comparison_.has_edge_costs() && comparison_.started(id);
  }
  const auto main = most_grown_way_in(comparison_, id);
  return main && main->cost.base == 0;
}

/// Into a cycle, whose members only pass the calls round, by the way that gained or lost most.
CulpritFinder::Step CulpritFinder::step_into(std::span<const PairId> cycle) const {
  const double direction = comparison_.cost(cycle.front()).growth() < 0 ? -1 : 1;
  std::optional<CallChange> best;
  for (const PairId member : cycle) {
    for (const CallChange& entry : comparison_.callers(member)) {
      // Where the same calls go round more often, one of the members has decided so.
      const bool asks = only_serves(member) || (entry.calls && entry.calls->growth() * direction > 0);
      if (asks && std::ranges::count(cycle, entry.caller) == 0 &&
          entry.cost.growth() * direction > (best ? best->cost.growth() * direction : 0)) {
        best = entry;
      }
    }
  }
  return best ? step_along(*best) : Step{};
}

CulpritFinder::Step CulpritFinder::step_along(const CallChange& call) const {
  const BeforeAfter own = comparison_.calls(call.caller).value_or(BeforeAfter{});
  if (call.calls && is_new(call.caller)) {
    return {call.caller, call.calls->candidate <= own.candidate};  // With no loop, it only hands the work on.
  }
  // A copy or a destructor does as much as its object holds, unless it has begun to do something else.
  if (comparison_.has_edge_costs() && call.cost.base > 0 &&
      special_member(comparison_.symbol(call.caller)) != SpecialMember::none &&
      comparison_.extra_calls(call.caller) != 0) {
    return {call.caller, true};
  }
  if (!call.calls || call.calls->growth() == 0 || own.base <= 0 || own.candidate <= 0) {
    return {call.caller};
  }
  const double passed = call.calls->base * comparison_.extra_calls(call.caller) / own.base;
  return {call.caller, passed / call.calls->growth() >= 0.5};
}

CulpritFinder::Step CulpritFinder::step_by_graph(PairId id) const {
  const double extra = comparison_.extra_calls(id);
  auto callers = comparison_.callers(id);
  std::erase_if(callers, [&](const CallChange& entry) { return entry.caller == id; });
  const double direction = extra != 0 ? extra : comparison_.cost(id).growth();
  const auto part = [&](const CallChange& entry) {
    if (comparison_.has_edge_costs() && !comparison_.is_sampled() && direction != 0) {
      const bool made_extra_calls = !entry.calls || entry.calls->growth() * extra > 0;
      return made_extra_calls || extra == 0 || comparison_.is_library(id) ? entry.cost.growth() * direction
                                                                          : -HUGE_VAL;
    }
    return extra != 0 && entry.calls ? entry.calls->growth() * extra : entry.cost.candidate + entry.cost.base;
  };
  const auto best = std::ranges::max_element(callers, {}, part);
  if (best == callers.end()) {
    return {};
  }
  // Deeper recursion alone is the function's own doing.
  if (extra == 0 || !best->calls || best->calls->growth() * extra <= 0 ||
      std::abs(best->calls->growth()) < constants::least_call_change * best->calls->base) {
    return only_serves(id) || is_new(id)
               ? Step{best->caller, is_new(best->caller) && step_along(*best).passes_on}
               : Step{};
  }
  return step_along(*best);
}

CulpritFinder::Step CulpritFinder::step_by_counts(PairId id) const {
  const auto [caller, fit] = inferred_.of_changed_calls(id);
  const bool is_good = fit >= InferredCallers::Fit::proportional;
  if (const PairId repeater = is_good ? no_pair : inferred_.repeating_caller(id); repeater != no_pair) {
    return {repeater};
  }
  if (is_good || (fit == InferredCallers::Fit::near &&
                  (comparison_.is_library(id) || !comparison_.is_library(caller)))) {
    return {caller, !inferred_.is_origin(*changes_.find(caller))};
  }
  const PairId user = comparison_.is_library(id) ? inferred_.user_caller(id) : no_pair;
  const FlowChange* change = changes_.find(user);
  // One that takes other types and runs just as before has only swapped one instance of a template for
  // another.
  if (user != no_pair && change == nullptr && comparison_.pair(user).reason == MatchReason::signature) {
    const PairId origin = inferred_.origin_of_changed_calls(id);
    return {origin == no_pair ? user : origin};
  }
  return {user, change != nullptr && !inferred_.is_origin(*change) && comparison_.extra_calls(id) != 0};
}

PairId CulpritFinder::lead_of_move(PairId largest, std::span<const PairId> members) const {
  const FlowChange* helper = comparison_.started(largest) ? changes_.find(largest) : nullptr;
  if (helper == nullptr || helper->gained.empty()) {
    return largest;
  }
  for (const PairId id : members) {
    const FlowChange* source = comparison_.stopped(id) ? nullptr : changes_.find(id);
    const auto counts = execution_counts(comparison_.base(), comparison_.pair(id).base);
    const auto was_there = [&](const CountedLines& entry) {
      return std::ranges::find(counts, entry.count, &CountedLines::count) != counts.end();
    };
    if (source != nullptr && !source->lost.empty() && !source->gained.empty() &&
        std::ranges::all_of(helper->gained, was_there)) {
      return id;
    }
  }
  return largest;
}

/// A walk from `start` that came round in a cycle, or found no caller, may have still to reach the user's
/// code or the function that changed.
PairId CulpritFinder::way_out(PairId start, PairId end) const {
  if (comparison_.is_library(end)) {
    return inferred_.user_caller(end);
  }
  const FlowChange* change = changes_.find(end);
  return change != nullptr && !inferred_.is_origin(*change) ? inferred_.origin_of_changed_calls(start)
                                                            : no_pair;
}

PairId CulpritFinder::culprit(PairId id) {
  if (!calls_explain(id) && !only_serves(id)) {
    return id;
  }
  std::vector<PairId> walked;
  PairId at = id;
  while (origin_[at] == no_pair) {
    origin_[at] = at;  // Ends the walk if it comes round in a cycle.
    walked.push_back(at);
    Step step = changes_.available() ? step_by_counts(at) : step_by_graph(at);
    const bool was_met = step.caller != no_pair && origin_[step.caller] != no_pair;
    if (const auto again = was_met ? std::ranges::find(walked, step.caller) : walked.end();
        again != walked.end() && comparison_.has_edge_costs()) {
      step = step_into({again, walked.end()});
      step = std::ranges::count(walked, step.caller) > 0 ? step_into(walked) : step;
    }
    if (step.caller == no_pair) {
      break;
    }
    at = step.caller;
    if (!step.passes_on && !only_serves(at)) {
      std::ranges::for_each(walked, [&](PairId visited) { origin_[visited] = at; });
      return at;
    }
  }
  const PairId rescue = changes_.available() ? way_out(id, origin_[at]) : no_pair;
  const PairId end = rescue != no_pair ? rescue : origin_[at];
  std::ranges::for_each(walked, [&](PairId visited) { origin_[visited] = end; });
  return end;
}

}  // namespace profgate
