#include "rules/judge/sentences.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"

namespace profgate::judging {
namespace {

std::string how_often(const BeforeAfter& calls) {
  const double ratio = calls.candidate / calls.base;
  const std::string amount =
      ratio >= 2 ? fmt::format("{}x as often", format_count(std::round(ratio * 10) / 10))
                 : fmt::format("{} {} often", format_share(std::abs(ratio - 1)), ratio > 1 ? "more" : "less");
  return fmt::format("{} ({})", amount, from_to(calls, "count"));
}

std::string cost_per_call(const Analysis& analysis, PairId id, const BeforeAfter& calls) {
  const Change change = analysis.change({&id, 1});
  const double expected = change.base * calls.candidate / calls.base;
  if (std::abs(change.candidate - expected) <= std::max(0.02 * expected, change.margin(0.025))) {
    return change.is_exact() ? "same cost per call" : "about the same cost per call";
  }
  return expected > 0 ? "cost per call " + format_change(expected, change.candidate)
                      : "with no cost seen before";
}

bool calls_on_both_sides(const std::optional<BeforeAfter>& calls) {
  return calls && calls->base > 0 && calls->candidate > 0;
}

/// Library cost is best told through the user's own function that is called more or less often, if any is.
PairId most_telling_member(const Analysis& analysis, const Cause& cause) {
  const Comparison& comparison = analysis.comparison();
  return *std::ranges::max_element(cause.members, {}, [&](PairId id) {
    const bool own_code = id != cause.culprit && comparison.extra_calls(id) * cause.change.growth() > 0 &&
                          !comparison.is_library(id);
    return std::tuple(own_code, id == cause.lead, std::abs(analysis.growth(id)));
  });
}

std::string through_others(const Analysis& analysis, const Cause& cause) {
  const Comparison& comparison = analysis.comparison();
  const PairId member = most_telling_member(analysis, cause);
  const std::string name = name_in_sentence(comparison, member);
  const auto calls = comparison.calls(member);
  if (!comparison.candidate().profile().names_exact && is_startup_stub(comparison.symbol(member))) {
    return fmt::format("its cost changed in a compiler clone that gprof lists as {}", name);
  }
  // Without a call graph, nothing shows that the culprit makes the calls itself.
  const std::string runs_it = comparison.has_call_graph() ? "calls " + name : "makes " + name + " run";
  if (comparison.started(member) || comparison.stopped(member)) {
    return fmt::format("{} {}", comparison.started(member) ? "now" : "no longer", runs_it) +
           (calls && calls->candidate > 0 ? fmt::format(" ({})", count_of(calls->candidate, "time")) : "");
  }
  if (calls_on_both_sides(calls) && comparison.extra_calls(member) != 0) {
    return fmt::format("{} {}, {}", runs_it, how_often(*calls), cost_per_call(analysis, member, *calls));
  }
  return fmt::format("{}, which it uses, costs {}", name,
                     format_change(comparison.cost(member).base, comparison.cost(member).candidate));
}

/// The library function to which most of the function's growth was owed before it was charged.
std::string charged_library(const Comparison& comparison, PairId id) {
  const FunctionId function = comparison.pair(id).candidate;
  if (!comparison.has_edge_costs() || function == no_function ||
      comparison.recorded_change(id).growth() >= comparison.cost(id).growth() / 2) {
    return "";
  }
  const Side& side = comparison.candidate();
  PairId worst = no_pair;
  double most = 0;
  for (const std::uint32_t index : side.graph().edges_from(function)) {
    const PairId callee = comparison.matching().of_candidate[side.profile().edges[index].callee];
    for (const CallerChange& entry :
         comparison.is_library(callee) ? comparison.callers(callee) : std::vector<CallerChange>()) {
      if (entry.caller == id && entry.cost.growth() > most) {
        most = entry.cost.growth();
        worst = callee;
      }
    }
  }
  return worst == no_pair ? "" : fmt::format(", mostly inside {}", name_in_sentence(comparison, worst));
}

}  // namespace

std::string name_in_sentence(const Comparison& comparison, PairId id) {
  return as_code(plain_name(comparison.symbol(id)));
}

std::string from_to(const BeforeAfter& values, std::string_view unit) {
  return fmt::format("{} -> {}", format_amount(values.base, unit), format_amount(values.candidate, unit));
}

std::string what_changed(const Analysis& analysis, PairId id) {
  const Comparison& comparison = analysis.comparison();
  const auto calls = comparison.calls(id);
  if (comparison.stopped(id)) {
    return calls ? "no longer runs" : "is no longer seen";
  }
  const std::string library = charged_library(comparison, id);
  if (comparison.started(id)) {
    return (calls ? "did not run in the baseline, and is now called " + count_of(calls->candidate, "time")
                  : "was not seen in the baseline") +
           library;
  }
  const Change change = analysis.change({&id, 1});
  if (change.base == 0 && change.candidate > 0) {
    return "had no cost of its own in the baseline" + library;
  }
  if (!calls_on_both_sides(calls)) {
    return "its own cost is " + format_change(change.base, change.candidate) + library;
  }
  if (comparison.extra_calls(id) == 0) {
    return fmt::format("cost per call {}{}, same calls ({})", format_change(change.base, change.candidate),
                       library, format_count(calls->candidate));
  }
  return fmt::format("is called {}, {}{}", how_often(*calls), cost_per_call(analysis, id, *calls), library);
}

std::string what_changed(const Analysis& analysis, const Cause& cause) {
  std::string text =
      cause.lead == cause.culprit ? what_changed(analysis, cause.lead) : through_others(analysis, cause);
  const Comparison& comparison = analysis.comparison();
  if (const PairId other = most_telling_member(analysis, cause);
      cause.lead == cause.culprit && other != cause.lead &&
      analysis.growth(other) / cause.change.growth() > 0.1) {
    text += "; " + through_others(analysis, cause);
  }
  const double direction = cause.change.growth() < 0 ? -1 : 1;
  const auto by_growth = [&](PairId id) { return direction * analysis.growth(id); };
  const PairId offset = *std::ranges::min_element(cause.members, {}, by_growth);
  if (-by_growth(offset) > std::abs(cause.change.growth()) / 5) {
    text += fmt::format("; the figures are net of cost that moved {} {}", direction > 0 ? "from" : "to",
                        name_in_sentence(comparison, offset));
  } else if (comparison.started(cause.culprit) && cause.change.base > 0) {
    const PairId largest =
        *std::ranges::max_element(cause.members, {}, [&](PairId id) { return comparison.cost(id).base; });
    text += fmt::format("; the figures include {}", name_in_sentence(comparison, largest));
  }
  return text;
}

}  // namespace profgate::judging
