#include "report/describe/change_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report {
namespace {

/// An estimate gives no figures but the ratio.
std::string how_often(const BeforeAfter& calls, bool estimated) {
  const double ratio = calls.candidate / calls.base;
  const std::string amount =
      ratio >= 2 ? fmt::format("{}x as often", format_count(std::round(ratio * 10) / 10))
                 : fmt::format("{} {} often", format_share(std::abs(ratio - 1)), ratio > 1 ? "more" : "less");
  return estimated ? "about " + amount : fmt::format("{} ({})", amount, from_to(calls, "count"));
}

std::string cost_per_call(const FunctionChange& function) {
  if (function.calls_estimated) {
    return "and costs " + format_change(function.cost.base, function.cost.candidate);
  }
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
  const auto& [symbol, cost, calls, calls_changed, estimated, started, stopped, library_symbol] = function;
  if (stopped) {
    return calls ? "no longer runs" : "is no longer seen";
  }
  const std::string library =
      library_symbol.empty() ? "" : ", mostly inside " + name_in_sentence(library_symbol);
  if (started) {
    return (calls ? "did not run in the baseline" +
                        (estimated ? "" : ", and is now called " + count_of(calls->candidate, "time"))
                  : "was not seen in the baseline") +
           library;
  }
  if (cost.base == 0 && cost.candidate > 0) {
    return "had no cost of its own in the baseline" + library;
  }
  if (!has_calls_on_both_sides(function) || estimated) {
    return "its own cost is " + format_change(cost.base, cost.candidate) + library;
  }
  if (!calls_changed) {
    return fmt::format("cost per call {}{}, same calls ({})", format_change(cost.base, cost.candidate),
                       library, format_count(calls->candidate));
  }
  return fmt::format("is called {}, {}{}", how_often(*calls, false), cost_per_call(function), library);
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
           (other.calls && other.started && !other.calls_estimated
                ? fmt::format(" ({})", count_of(other.calls->candidate, "time"))
                : "");
  }
  if (has_calls_on_both_sides(other) && other.calls_changed) {
    return fmt::format("{} {}, {}", blame.calls_affected ? "calls " + name : name + " runs",
                       how_often(*other.calls, other.calls_estimated), cost_per_call(other));
  }
  return fmt::format("{}{} costs {}", name, blame.calls_affected ? ", which it calls," : "",
                     format_change(other.cost.base, other.cost.candidate));
}

std::string copies_words(const CallsChange& copies) {
  const std::string plain = plain_name(copies.callee);
  const std::string owner = plain.substr(0, plain.size() - unqualified(plain).size() - 2);
  const std::string type = as_code(owner.starts_with("std::") ? "std::" + std::string(unqualified(owner))
                                                              : std::string(unqualified(owner)));
  if (!copies.calls) {
    return "spends more on copying " + type;
  }
  return copies.calls->base > 0
             ? fmt::format("copies {} {}", type, how_often(*copies.calls, copies.estimated))
             : fmt::format(
                   "now copies {}{}", type,
                   copies.estimated ? "" : fmt::format(" ({})", count_of(copies.calls->candidate, "time")));
}

std::string code_list(std::span<const std::string> words, std::string_view joint) {
  constexpr std::size_t most = 3;
  return first_few(words.size(), most, [&](std::size_t i) { return as_code(words[i]); }, joint);
}

}  // namespace

bool is_same_name(std::string_view symbol, std::string_view other) {
  return demangle(symbol) == demangle(other) ||
         (symbol.starts_with("_Z") != other.starts_with("_Z") && !symbol.ends_with(')') &&
          !other.ends_with(')') && plain_name(symbol) == plain_name(other));
}

std::string settings_words(const SettingsChange& change) {
  if (change.sources.empty()) {
    return "the same sources compiled to other code, so a flag or a macro differs (with `-g`, reports name "
           "flags)";
  }
  const std::string dropped = code_list(change.dropped, " ");
  const std::string added = code_list(change.added, " ");
  std::string words = dropped + " became " + added;
  if (dropped.empty() || added.empty()) {
    words = dropped.empty() ? added + " was added" : dropped + " was dropped";
  }
  return fmt::format("{}, for {}", words, code_list(change.sources, ", "));
}

std::string name_in_sentence(std::string_view symbol) { return as_code(plain_name(symbol)); }

std::string from_to(const BeforeAfter& values, std::string_view unit) {
  return fmt::format("{} -> {}", format_amount(values.base, unit), format_amount(values.candidate, unit));
}

std::string what_changed(const Blame& blame) {
  std::vector<std::string> parts;
  if (blame.not_inlined && !blame.copies) {
    parts.push_back(fmt::format("{} is no longer inlined into {}",
                                name_in_sentence(blame.not_inlined->callee),
                                name_in_sentence(blame.not_inlined->caller)));
  }
  if (blame.copies) {
    parts.push_back(copies_words(*blame.copies));
  } else if (blame.culprit_leads) {
    parts.push_back(own_change(blame.culprit));
  }
  if (blame.affected && !blame.copies && !blame.not_inlined) {
    parts.push_back(affected_change(blame));
  }
  if (!blame.offset_by.empty()) {
    parts.push_back(
        fmt::format("the figures are net of the opposite change in {}", name_in_sentence(blame.offset_by)));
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
