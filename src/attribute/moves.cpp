#include "attribute/moves.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include "profgate/stats/constants.hpp"
#include "profgate/util/lists.hpp"

namespace profgate {
namespace {

constexpr std::size_t most_partners = 200;

/// The work in `counts` at counts that `matched` has too.
double work_in_common(std::span<const CountedLines> counts, std::span<const CountedLines> matched) {
  double work = 0;
  for (const CountedLines& entry : counts) {
    const auto same = std::ranges::find(matched, entry.count, &CountedLines::count);
    work += same == matched.end() ? 0 : entry.work();
  }
  return work;
}

class MoveFinder {
 public:
  MoveFinder(const Comparison& comparison, std::span<const PairId> movers, const FlowChanges& changes,
             const InferredCallers& inferred)
      : comparison_(comparison),
        movers_(movers),
        changes_(changes),
        inferred_(inferred),
        sets_(comparison.size()),
        least_moved_(constants::least_moved_share *
                     std::max(comparison.total().base, comparison.total().candidate)) {}

  std::vector<std::vector<PairId>> run() {
    if (comparison_.has_call_graph()) {
      for (PairId id = 0; id < comparison_.size(); ++id) {
        link_to_callers(id);
      }
      link_within_hosts();
    }
    for (const PairId id : partners()) {
      if (std::abs(growth(id)) < least_moved_ || (changes_.available() && comparison_.is_library(id))) {
        continue;
      }
      if (changes_.available()) {
        link_by_counts(id);
      } else if (came_or_went(id) && (!comparison_.has_call_graph() || comparison_.callers(id).empty())) {
        link_without_evidence(id);
      }
    }
    std::map<PairId, std::vector<PairId>> groups;
    std::ranges::sort(linked_);
    linked_.erase(std::ranges::unique(linked_).begin(), linked_.end());
    for (const PairId id : linked_) {
      groups[static_cast<PairId>(sets_.find_set(id))].push_back(id);
    }
    std::vector<std::vector<PairId>> moves(groups.size());
    std::ranges::transform(groups, moves.begin(), [](auto& group) { return std::move(group.second); });
    return moves;
  }

 private:
  [[nodiscard]] double growth(PairId id) const { return comparison_.cost(id).growth(); }
  [[nodiscard]] bool came_or_went(PairId id) const {
    return comparison_.started(id) || comparison_.stopped(id);
  }
  [[nodiscard]] std::span<const PairId> partners() const { return first_items(movers_, most_partners); }
  /// Paired on weak signs, so perhaps one function went and another came.
  [[nodiscard]] bool maybe_replaced(PairId id) const {
    return comparison_.pair(id).reason == MatchReason::neighbours;
  }
  /// `other` changed the opposite way, by at least `part` of the change in `id`.
  [[nodiscard]] bool offsets(PairId other, PairId id, double part) const {
    return growth(other) * growth(id) < 0 && std::abs(growth(other)) >= part * std::abs(growth(id));
  }

  void link(PairId a, PairId b) {
    if (a != b && !comparison_.is_ignored(a) && !comparison_.is_ignored(b)) {
      sets_.union_set(a, b);
      linked_.insert(linked_.end(), {a, b});
    }
  }

  /// No call to it could carry enough cost for a move. This spares most functions a list of their callers.
  [[nodiscard]] bool has_only_cheap_calls(PairId id) const {
    const auto are_cheap = [&](const Side& side, FunctionId function) {
      const Column& costs = side.inclusive().edges;
      return function == no_function ||
             std::ranges::all_of(side.graph().edges_to(function), [&](std::uint32_t edge) {
               return edge < costs.size() && side.per_run(costs[edge]) < least_moved_;
             });
    };
    return are_cheap(comparison_.base(), comparison_.pair(id).base) &&
           are_cheap(comparison_.candidate(), comparison_.pair(id).candidate);
  }

  /// Inlining and extraction change how often a function is called, and move its cost along those calls.
  void link_to_callers(PairId id) {
    const bool counted = comparison_.calls(id).has_value();
    if (!came_or_went(id) && !maybe_replaced(id) &&
        (counted ? comparison_.extra_calls(id) == 0 : growth(id) == 0)) {
      return;
    }
    if (comparison_.has_edge_costs() &&
        (comparison_.is_library(id) || (!maybe_replaced(id) && has_only_cheap_calls(id)))) {
      return;
    }
    for (const CallChange& entry : comparison_.callers(id)) {
      link_misnamed(id, entry);
      if (may_carry_cost(id, entry)) {
        link(id, user_code_above(entry.caller));
        link_to_tail_caller(id, entry);
      }
    }
  }

  /// The function, and those into which it is inlined, as far as its change in cost carries.
  [[nodiscard]] std::vector<PairId> hosts_of(PairId id) const {
    std::vector hosts{id};
    for (std::size_t next = 0; next < hosts.size() && hosts.size() < most_partners; ++next) {
      for (const CallChange& entry : comparison_.callers(hosts[next])) {
        if ((entry.was_inlined || entry.is_inlined) && entry.cost.growth() * growth(id) > 0) {
          add_once(hosts, entry.caller);
        }
      }
    }
    return hosts;
  }

  /// Where functions are inlined together, the optimiser shares instructions among them, and which of them
  /// gets the blame for one changes with any edit. So what one lost offsets what another gained.
  void link_within_hosts() {
    std::multimap<PairId, PairId> by_host;
    for (const PairId id : partners()) {
      for (const PairId host : std::abs(growth(id)) < least_moved_ ? std::vector<PairId>() : hosts_of(id)) {
        for (auto [other, end] = by_host.equal_range(host); other != end; ++other) {
          if (offsets(id, other->second, 1 / constants::negligible_ratio)) {
            link(id, other->second);
          }
        }
        by_host.emplace(host, id);
      }
      // The price of a call falls on both of its ends, and so does a change in code that is compiled as one.
      for (const CallChange& entry : comparison_.callers(id)) {
        const bool changes_as_one =
            entry.is_inlined && !comparison_.is_sampled() && growth(entry.caller) * growth(id) > 0 &&
            std::abs(growth(id)) >= least_moved_ && entry.cost.growth() / growth(id) >= 0.5;
        if ((entry.lost_inlining() || changes_as_one) && std::abs(growth(entry.caller)) >= least_moved_) {
          link(id, entry.caller);
        }
      }
    }
  }

  /// gprof's text lists a clone under whichever function lies before it, which changes with the layout. The
  /// clone's calls go along with its cost, however few they are among the other function's.
  void link_misnamed(PairId id, const CallChange& entry) {
    const bool names_exact =
        comparison_.base().profile().names_exact && comparison_.candidate().profile().names_exact;
    const double extra = entry.calls ? entry.calls->growth() : 0;
    if (names_exact || extra * comparison_.extra_calls(id) <= 0) {
      return;
    }
    by_extra_calls_.try_emplace(extra, id);
    if (const auto other = by_extra_calls_.find(-extra); other != by_extra_calls_.end()) {
      link(id, other->second);
    }
  }

  [[nodiscard]] bool may_carry_cost(PairId id, const CallChange& entry) const {
    const BeforeAfter traffic = entry.calls.value_or(entry.cost);
    const double most = std::max(traffic.base, traffic.candidate);
    const double carried =
        most > 0 ? std::max(entry.cost.base, entry.cost.candidate) * std::abs(traffic.growth()) / most : 0;
    if (maybe_replaced(id) && offsets(entry.caller, id, 0.5)) {
      return true;
    }
    const double by_chance =
        entry.calls ? 0 : 5 * comparison_.base().per_run(comparison_.metric().sample_cost);
    if (carried < std::max(least_moved_, by_chance) ||
        (entry.calls && traffic.growth() * comparison_.extra_calls(id) <= 0)) {
      return false;
    }
    // A callee that shrank by far more than these calls cost has improved, which must excuse nothing.
    if (comparison_.has_edge_costs() && carried < -growth(id) / 4) {
      return false;
    }
    if (traffic.base == 0 || traffic.candidate == 0) {
      return true;
    }
    // Where only some call sites changed, the caller must have made up for what those calls used to cost.
    const double priced = entry.cost.base * traffic.growth() / traffic.base;
    return entry.calls && -growth(entry.caller) / priced >= 0.5;
  }

  /// Where library cost is already charged, a callback's cost came from the user code above the library.
  [[nodiscard]] PairId user_code_above(PairId id) const {
    constexpr int deepest = 32;
    for (int depth = 0; depth < deepest && comparison_.has_edge_costs() && comparison_.is_library(id);
         ++depth) {
      auto callers = comparison_.callers(id);
      std::erase_if(callers, [&](const CallChange& entry) { return entry.caller == id; });
      const auto main = std::ranges::max_element(
          callers, {}, [](const CallChange& entry) { return std::abs(entry.cost.growth()); });
      if (main == callers.end()) {
        break;
      }
      id = main->caller;
    }
    return id;
  }

  /// A function reached by a tail call seems to be called by its caller's caller, and just as often.
  void link_to_tail_caller(PairId id, const CallChange& entry) {
    if (!comparison_.is_sampled() || std::abs(growth(id)) < least_moved_ || !came_or_went(id)) {
      return;
    }
    const bool started = comparison_.started(id);
    const Side& side = started ? comparison_.candidate() : comparison_.base();
    const FunctionPair& caller = comparison_.pair(entry.caller);
    const FunctionId from = started ? caller.candidate : caller.base;
    const auto& pair_of = started ? comparison_.matching().of_candidate : comparison_.matching().of_base;
    PairId best = no_pair;
    for (const std::uint32_t index :
         from == no_function ? std::span<const std::uint32_t>() : side.graph().edges_from(from)) {
      const Edge& edge = side.profile().edges[index];
      const PairId sibling = pair_of[edge.callee];
      const bool as_often = !entry.calls || side.per_run(edge.calls) == std::abs(entry.calls->growth());
      if (as_often && offsets(sibling, id, 0.4) && !offsets(sibling, id, 2.5) &&
          (best == no_pair || std::abs(growth(sibling) + growth(id)) < std::abs(growth(best) + growth(id)))) {
        best = sibling;
      }
    }
    if (best != no_pair) {
      link(id, best);
    }
  }

  void link_by_counts(PairId id) {
    const FlowChange* own = changes_.find(id);
    if (own == nullptr) {
      return;
    }
    const bool calls_changed = comparison_.extra_calls(id) * growth(id) > 0;
    bool found = false;
    for (const FlowChange* other : edited_or_called_differently()) {
      if (other != own && shares_code(*own, *other, calls_changed || maybe_replaced(id))) {
        link(id, other->pair);
        found = true;
      }
    }
    if (found || !came_or_went(id)) {
      return;
    }
    const auto [caller, fit] = inferred_.of_changed_calls(id);
    if (fit >= InferredCallers::Fit::proportional) {
      link(id, caller);
    }
    if (fit != InferredCallers::Fit::exact) {
      link_without_evidence(id);
    }
  }

  [[nodiscard]] const std::vector<const FlowChange*>& edited_or_called_differently() {
    if (edited_.empty()) {
      for (const PairId id : partners()) {
        const FlowChange* change = changes_.find(id);
        if (change != nullptr && (change->edited || comparison_.extra_calls(id) != 0)) {
          edited_.push_back(change);
        }
      }
    }
    return edited_;
  }

  /// Most of what one gained runs at exactly the counts that the other lost.
  [[nodiscard]] bool shares_code(const FlowChange& own, const FlowChange& other, bool calls_changed) const {
    const bool grew = growth(own.pair) > 0;
    const auto& here = grew ? own.gained : own.lost;
    const auto& there = grew ? other.lost : other.gained;
    const double common = work_in_common(here, there);
    const double common_there = work_in_common(there, here);
    if (common < std::abs(growth(own.pair)) / 2 || common_there < least_moved_ / 2) {
      return false;
    }
    if (calls_changed) {
      return (other.edited || comparison_.extra_calls(other.pair) == -comparison_.extra_calls(own.pair)) &&
             common_there >= common / 8;
    }
    // Code that moves between two existing functions changes no calls, so the amounts must agree as well.
    return own.edited && other.edited && offsets(other.pair, own.pair, 0.8) &&
           !offsets(other.pair, own.pair, 1.25);
  }

  /// Nothing says where a function's cost came from or went, so the largest changes that could be its other
  /// half get the benefit of the doubt.
  void link_without_evidence(PairId id) {
    constexpr int most_links = 8;
    double left = std::abs(growth(id));
    int links = 0;
    for (const PairId other : partners()) {
      const FlowChange* change = changes_.find(other);
      const bool possible = changes_.available()
                                ? change != nullptr && (change->edited || came_or_went(other))
                                : !comparison_.has_call_graph() || came_or_went(other);
      if (possible && offsets(other, id, 0) && left > 0.1 * std::abs(growth(id)) && links++ < most_links) {
        link(id, other);
        left -= std::abs(growth(other));
      }
    }
  }

  const Comparison& comparison_;
  std::span<const PairId> movers_;
  const FlowChanges& changes_;
  const InferredCallers& inferred_;
  boost::disjoint_sets_with_storage<> sets_;
  double least_moved_;
  std::vector<PairId> linked_;
  std::map<double, PairId> by_extra_calls_;
  std::vector<const FlowChange*> edited_;
};

}  // namespace

std::vector<std::vector<PairId>> find_moves(const Comparison& comparison, std::span<const PairId> movers,
                                            const FlowChanges& changes, const InferredCallers& inferred) {
  return MoveFinder(comparison, movers, changes, inferred).run();
}

}  // namespace profgate
