#include "readers/stacks/events.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "profgate/stats/constants.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"

namespace profgate::readers::stacks {
namespace {

bool are_modifiers(std::string_view text) {
  return text.find_first_not_of("ukhIGHpPSDWebR") == std::string_view::npos;
}

/// Whether this unit counts on the processor's cores, or on one kind of them.
bool is_core_pmu(std::string_view pmu) {
  static constexpr auto prefixes = std::to_array<std::string_view>({"cpu_", "armv7_", "armv8_", "armv9_"});
  return pmu == "cpu" || (pmu.starts_with("apple_") && pmu.ends_with("_pmu")) ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return pmu.starts_with(prefix); });
}

/// Takes ":uP" off the end of `text`; the tracepoint "sched:sched_switch" keeps its name.
std::string take_modifiers(std::string_view& text) {
  std::string modifiers;
  for (auto colon = text.rfind(':');
       colon != std::string_view::npos && colon > 0 && are_modifiers(text.substr(colon + 1));
       colon = text.rfind(':')) {
    modifiers += text.substr(colon + 1);
    text = text.substr(0, colon);
  }
  return modifiers;
}

/// Leaves out the terms that only say how to sample, such as "period=1000".
std::string without_sampling_terms(std::string_view terms) {
  std::vector<std::string> kept;
  for (const auto term : split(terms, ',')) {
    const auto key = term.substr(0, term.find('='));
    if (!key.empty() && key != "period" && key != "freq" && key != "call-graph" && key != "stack-size") {
      kept.emplace_back(term);
    }
  }
  return join(kept, ",");
}

}  // namespace

// cycles:u    cpu_core/cycles/Pu    cpu_atom/cycles:u/    cpu-clock/period=100000/u
PerfEvent parse_perf_event(std::string_view text) {
  std::string modifiers = take_modifiers(text);
  PerfEvent event{.name = std::string(text)};
  const auto open = text.find('/');
  const auto close = text.rfind('/');
  if (open != close && open > 0 && are_modifiers(text.substr(close + 1))) {
    const auto unit = text.substr(0, open);
    auto inside = text.substr(open + 1, close - open - 1);
    modifiers.append(text.substr(close + 1)).append(take_modifiers(inside));
    const std::string terms = without_sampling_terms(inside);
    if (terms.empty()) {
      event.name = unit;
    } else {
      event.name = is_core_pmu(unit) ? terms : fmt::format("{}/{}/", unit, terms);
    }
  }
  if (event.name == "cpu-cycles" || event.name == "cpu_cycles") {
    event.name = "cycles";
  }
  for (const char part : std::string_view("ukhGH")) {
    event.scope.append(modifiers.find(part) == std::string::npos ? 0 : 1, part);
  }
  return event;
}

void choose_main_event(StackBuilder& builder, std::size_t preferred) {
  const auto counters = builder.counters();
  const Counter& richest = *std::ranges::max_element(
      counters, {}, [](const Counter& c) { return std::pair(c.samples, c.weight_sum); });
  const double samples = counters[preferred].samples;
  if (samples >= std::min(constants::enough_event_samples, richest.samples / constants::negligible_ratio)) {
    builder.make_main(preferred);
    return;
  }
  builder.make_main(static_cast<std::size_t>(&richest - counters.data()));
  builder.warn(fmt::format("{} has only {}, so {} is judged instead.",
                           as_code(counters[preferred].metric.name), count_of(samples, "sample"),
                           as_code(richest.metric.name)));
}

}  // namespace profgate::readers::stacks
