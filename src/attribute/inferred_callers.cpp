#include "attribute/inferred_callers.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>
#include <utility>

#include "profgate/stats/constants.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/parallel.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// These two bound the work for one callee, which keeps the whole linear.
constexpr std::size_t most_considered = 32;
constexpr std::size_t most_indexed = 5000;

bool within_factor(double a, double b, double factor) { return a <= b * factor && b <= a * factor; }

}  // namespace

InferredCallers::InferredCallers(const Comparison& comparison, const FlowChanges& changes)
    : comparison_(comparison), changes_(changes) {
  // After so many changes the index is sure to be needed. With flow graphs, making it only reads the sides.
  const bool is_worth_a_thread =
      changes.all().size() > most_indexed && !comparison.candidate().profile().flow_graphs.empty();
  parallel_for(is_worth_a_thread ? 2 : 1,
               [&](std::size_t task) { task == 0 ? index_changes() : static_cast<void>(index()); });
}

void InferredCallers::index_changes() {
  std::vector<std::tuple<bool, double, PairId>> ranked;
  ranked.reserve(changes_.all().size());
  for (const ChangedFunction& change : changes_.all()) {
    ranked.emplace_back(!is_origin(change), -std::abs(comparison_.cost(change.pair).growth()), change.pair);
  }
  std::ranges::nth_element(ranked, ranked.begin() + std::ssize(first_items(ranked, most_indexed)));
  keep_first(ranked, most_indexed);
  std::ranges::sort(ranked);
  for (const auto& entry : ranked) {
    const FlowChange* change = changes_.find(std::get<PairId>(entry));
    const auto add = [&](double key) {
      if (auto& list = by_count_[key];
          list.size() < most_considered && (list.empty() || list.back() != change)) {
        list.push_back(change);
      }
    };
    std::ranges::for_each(change->gained, add, &CountedLines::count);
    std::ranges::for_each(change->lost, add, [](const CountedLines& lost) { return -lost.count; });
    std::ranges::for_each(change->deltas, add);
    if (is_origin(*change) && largest_origins_.size() < most_considered) {
      largest_origins_.push_back(change);
    }
  }
}

bool InferredCallers::is_origin(const ChangedFunction& change) const {
  if (comparison_.started(change.pair) || comparison_.stopped(change.pair)) {
    return change.edited && !comparison_.is_library(change.pair);
  }
  return change.edited || comparison_.extra_calls(change.pair) == 0;
}

InferredCallers::Fit InferredCallers::fit(const FlowChange& caller, PairId callee) const {
  const BeforeAfter calls = comparison_.calls(callee).value_or(BeforeAfter{});
  const double extra = std::abs(calls.growth());
  const double more = std::max(calls.base, calls.candidate);
  const auto& toward = calls.growth() > 0 ? caller.gained : caller.lost;
  const auto& away = calls.growth() > 0 ? caller.lost : caller.gained;
  Fit best = std::ranges::find(caller.deltas, calls.growth()) != caller.deltas.end() ? Fit::exact : Fit::none;
  for (const auto [count, lines] : toward) {
    const bool same_ratio = std::ranges::any_of(away, [&](const CountedLines& old) {
      return within_factor(count * (more - extra), old.count * more, 1.01);
    });
    if (count == extra || count == more) {
      best = Fit::exact;
    } else if (same_ratio || (std::fmod(extra, count) == 0 && extra <= constants::most_call_sites * count)) {
      best = std::max(best, Fit::proportional);
    } else if (within_factor(count, extra, constants::similar_counts)) {
      best = std::max(best, Fit::near);
    }
  }
  return best;
}

InferredCallers::Guess InferredCallers::of_changed_calls(PairId callee) const {
  const BeforeAfter calls = comparison_.calls(callee).value_or(BeforeAfter{});
  std::vector<const FlowChange*> options = largest_origins_;
  for (const double key : {calls.growth(), calls.growth() > 0 ? calls.candidate : -calls.base}) {
    if (const auto found = by_count_.find(key); found != by_count_.end()) {
      options.insert(options.end(), found->second.begin(), found->second.end());
    }
  }
  return best_caller(callee, std::move(options));
}

PairId InferredCallers::origin_of_changed_calls(PairId callee) const {
  const Guess guess = best_caller(callee, largest_origins_);
  if (guess.fit >= Fit::proportional) {
    return guess.caller;
  }
  return largest_origins_.size() == 1 && !comparison_.is_library(largest_origins_.front()->pair)
             ? largest_origins_.front()->pair
             : no_pair;
}

InferredCallers::Guess InferredCallers::best_caller(PairId callee,
                                                    std::vector<const FlowChange*> options) const {
  const BeforeAfter calls = comparison_.calls(callee).value_or(BeforeAfter{});
  // One whose calls changed by just as much is a sibling or a wrapper; the cause lies further up.
  std::erase_if(options, [&](const FlowChange* option) {
    return comparison_.extra_calls(option->pair) == calls.growth() || !may_call(option->pair, callee);
  });
  if (options.empty() || calls.growth() == 0) {
    return {};
  }
  // Telling whose code a function is demangles it, so that is asked last, though it counts next after the
  // fit.
  std::vector<const FlowChange*> fitting;
  std::pair best_fit(Fit::none, false);
  for (const FlowChange* option : options) {
    const std::pair own_fit(fit(*option, callee), is_origin(*option));
    if (own_fit > best_fit) {
      best_fit = own_fit;
      fitting.clear();
    }
    if (own_fit == best_fit) {
      fitting.push_back(option);
    }
  }
  const auto rank = [&](const FlowChange* option) {
    const bool existed = !comparison_.started(option->pair) && !comparison_.stopped(option->pair);
    // A function that gained nothing but a call site beats one that was rewritten.
    const auto other_changes = static_cast<double>(option->gained.size() + option->lost.size());
    const double growth = comparison_.cost(option->pair).growth();
    return std::tuple(growth * calls.growth() > 0, existed, -other_changes, std::abs(growth));
  };
  std::ranges::stable_sort(fitting, std::greater<>(), rank);
  const auto own = std::ranges::find_if(
      fitting, [&](const FlowChange* option) { return !comparison_.is_library(option->pair); });
  return {(own == fitting.end() ? fitting.front() : *own)->pair, best_fit.first};
}

/// A template or inline function is compiled into every object that calls it.
bool InferredCallers::may_call(PairId caller, PairId callee) const {
  const auto object_of = [&](PairId id) {
    const auto [profile, function] = comparison_.newest(id);
    return profile.object(function);
  };
  return object_of(caller).empty() || object_of(callee).empty() || object_of(caller) == object_of(callee) ||
         !comparison_.is_library(callee);
}

InferredCallers::Index& InferredCallers::index() const {
  if (index_) {
    return *index_;
  }
  const Side& side = comparison_.candidate();
  Index& built = index_.emplace();
  std::vector<CountedLines> counts;
  for (PairId id = 0; id < comparison_.size(); ++id) {
    if (const FunctionId function = comparison_.pair(id).candidate; side.ran(function)) {
      built.by_object[side.profile().functions[function].object].functions.push_back(id);
      counts.clear();
      add_execution_counts(side, function, 1, counts);
      for (const CountedLines& entry : counts) {
        auto& functions = built.by_count[entry.count].functions;
        if (entry.work() != 0 && (functions.empty() || functions.back() != id)) {
          functions.push_back(id);
        }
      }
    }
  }
  return built;
}

std::vector<PairId> InferredCallers::user_code_in(Group& group) const {
  if (!std::exchange(group.sifted, true)) {
    for (const PairId id : std::exchange(group.functions, {})) {
      if (group.functions.size() < most_considered && !comparison_.is_library(id)) {
        group.functions.push_back(id);
      }
    }
  }
  return group.functions;
}

PairId InferredCallers::repeating_caller(PairId callee) const {
  const BeforeAfter calls = comparison_.calls(callee).value_or(BeforeAfter{});
  if (calls.base <= 1 || calls.growth() <= 0 || std::fmod(calls.candidate, calls.base) != 0 ||
      calls.growth() > constants::most_call_sites * calls.base) {
    return no_pair;
  }
  std::vector<PairId> options = user_code_in(index().by_count[calls.base]);
  std::erase_if(options,
                [&](PairId id) { return comparison_.extra_calls(id) != 0 || !may_call(id, callee); });
  // The count is more likely a loop that makes the calls than a sibling that is called as often.
  const auto best = std::ranges::min_element(options, {}, [&](PairId id) {
    return comparison_.calls(id).value_or(BeforeAfter{}).candidate == calls.base;
  });
  return best == options.end() ? no_pair : *best;
}

PairId InferredCallers::user_caller(PairId callee) const {
  const double calls = comparison_.calls(callee).value_or(BeforeAfter{}).candidate;
  const auto holders = user_code_in(index().by_count[calls]);
  std::vector<PairId> options = holders;
  for (const FlowChange* origin : largest_origins_) {
    if (!comparison_.is_library(origin->pair) && !comparison_.stopped(origin->pair)) {
      options.push_back(origin->pair);
    }
  }
  const auto [profile, function] = comparison_.newest(callee);
  if (const auto object = comparison_.candidate().profile().strings.find(profile.object(function));
      object && object != StringId::empty) {
    std::ranges::copy(user_code_in(index().by_object[*object]), std::back_inserter(options));
  }
  std::erase_if(options, [&](PairId id) { return !may_call(id, callee); });
  // Many functions share a count by chance, so an edited one may also make the calls from a few sites.
  const auto could_add_up = [&](PairId id) {
    const FlowChange* change = changes_.find(id);
    const double own_calls = comparison_.calls(id).value_or(BeforeAfter{}).candidate;
    return change != nullptr && change->edited && own_calls > 0 && std::fmod(calls, own_calls) == 0 &&
           calls <= constants::most_call_sites * own_calls;
  };
  const auto rank = [&](PairId id) {
    const bool has_count = std::ranges::find(holders, id) != holders.end() || could_add_up(id);
    // One called just as often may be the callback, such as a hash, and not the caller.
    const bool is_called_alike = comparison_.calls(id).value_or(BeforeAfter{}).candidate == calls;
    return std::tuple(has_count, changes_.find(id) != nullptr, !is_called_alike,
                      comparison_.cost(id).growth());
  };
  if (options.empty()) {
    return no_pair;
  }
  const auto best = rank(std::ranges::max(options, {}, rank));
  const auto others = std::ranges::stable_partition(options, [&](PairId id) { return rank(id) == best; });
  return break_tie(callee, {options.begin(), others.begin()}, others);
}

/// An optimised caller has lines inlined from the library's header. Failing that, a hash or a comparison that
/// the callee is instantiated with is a surer name than a guess among the callers.
PairId InferredCallers::break_tie(PairId callee, std::span<const PairId> tied,
                                  std::span<const PairId> others) const {
  if (std::ranges::count(tied, tied.front()) == std::ssize(tied)) {
    return tied.front();
  }
  const Side& side = comparison_.candidate();
  const FunctionId library = comparison_.pair(callee).candidate;
  const auto uses_header = [&](PairId id) {
    return library != no_function &&
           std::ranges::count(side.lines(comparison_.pair(id).candidate),
                              side.profile().functions[library].file, &LineCost::file) > 0;
  };
  const PairId best = std::ranges::max(
      tied, {}, [&](PairId id) { return std::pair(uses_header(id), comparison_.cost(id).candidate); });
  if (uses_header(best)) {
    return best;
  }
  const std::string instance = qualified_name(comparison_.symbol(callee));
  const auto callback = std::ranges::find_if(others, [&](PairId id) {
    constexpr std::string_view call = "::operator()";
    const std::string name = qualified_name(comparison_.symbol(id));
    return name.ends_with(call) && contains(instance, name.substr(0, name.size() - call.size()));
  });
  return callback == others.end() ? best : *callback;
}

}  // namespace profgate
