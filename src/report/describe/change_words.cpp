#include "report/describe/change_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"

namespace profgate::report {
namespace {

std::string how_often(const BeforeAfter& calls) {
  const double ratio = calls.candidate / calls.base;
  const std::string amount =
      ratio >= 2 ? fmt::format("{}x as often", format_count(std::round(ratio * 10) / 10))
                 : fmt::format("{} {} often", format_share(std::abs(ratio - 1)), ratio > 1 ? "more" : "less");
  return fmt::format("{} ({})", amount, from_to(calls, "count"));
}

std::string cost_per_call(const FunctionChange& function) {
  const Change& cost = function.cost;
  const double expected = cost.base * function.calls->candidate / function.calls->base;
  if (std::abs(cost.candidate - expected) <= std::max(0.02 * expected, cost.margin(0.025))) {
    return cost.is_exact() ? "at the same cost per call" : "at about the same cost per call";
  }
  return expected > 0 ? "and each of those calls costs " + format_change(expected, cost.candidate)
                      : "with no cost seen before";
}

bool has_calls_on_both_sides(const FunctionChange& function) {
  return function.calls && function.calls->base > 0 && function.calls->candidate > 0;
}

std::string own_change(const FunctionChange& function) {
  const auto& [symbol, cost, calls, calls_changed, started, stopped, library_symbol] = function;
  if (stopped) {
    return calls ? "no longer runs" : "is no longer seen";
  }
  const std::string library =
      library_symbol.empty() ? "" : ", mostly inside " + name_in_sentence(library_symbol);
  if (started) {
    return (calls ? "did not run in the baseline, and is now called " + count_of(calls->candidate, "time")
                  : "was not seen in the baseline") +
           library;
  }
  if (cost.base == 0 && cost.candidate > 0) {
    return "had no cost of its own in the baseline" + library;
  }
  if (!has_calls_on_both_sides(function)) {
    return "its own cost is " + format_change(cost.base, cost.candidate) + library;
  }
  if (!calls_changed) {
    return fmt::format("cost per call {}{}, same calls ({})", format_change(cost.base, cost.candidate),
                       library, format_count(calls->candidate));
  }
  return fmt::format("is called {}, {}{}", how_often(*calls), cost_per_call(function), library);
}

/// Only a call graph shows who makes a call. Without one, this says what ran, and not who asked for it.
std::string affected_change(const Blame& blame) {
  const FunctionChange& other = *blame.affected;
  const std::string name = name_in_sentence(other.symbol);
  if (blame.affected_is_misnamed) {
    return "its cost changed in a compiler clone that gprof lists as " + name;
  }
  if (other.started || other.stopped) {
    const std::string_view when = other.started ? "now" : "no longer";
    return (blame.calls_affected ? fmt::format("{} calls {}", when, name)
                                 : fmt::format("{} {} runs", name, when)) +
           (other.calls && other.started ? fmt::format(" ({})", count_of(other.calls->candidate, "time"))
                                         : "");
  }
  if (has_calls_on_both_sides(other) && other.calls_changed) {
    return fmt::format("{} {}, {}", blame.calls_affected ? "calls " + name : name + " runs",
                       how_often(*other.calls), cost_per_call(other));
  }
  return fmt::format("{}{} costs {}", name, blame.calls_affected ? ", which it calls," : "",
                     format_change(other.cost.base, other.cost.candidate));
}

}  // namespace

std::string name_in_sentence(std::string_view symbol) { return as_code(plain_name(symbol)); }

std::string from_to(const BeforeAfter& values, std::string_view unit) {
  return fmt::format("{} -> {}", format_amount(values.base, unit), format_amount(values.candidate, unit));
}

std::string what_changed(const Blame& blame) {
  std::vector<std::string> parts;
  if (blame.culprit_leads) {
    parts.push_back(own_change(blame.culprit));
  }
  if (blame.affected) {
    parts.push_back(affected_change(blame));
  }
  if (!blame.offset_by.empty()) {
    parts.push_back("the figures are net of the opposite change in " + name_in_sentence(blame.offset_by));
  }
  if (!blame.includes.empty()) {
    parts.push_back("the figures include " + name_in_sentence(blame.includes));
  }
  if (blame.located_at_suspect) {
    parts.emplace_back("it is not edited, so the line shown is the suspect's");
  }
  return join(parts, "; ");
}

}  // namespace profgate::report
