// What a waiver for a finding says, and how it is spelled.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/rules/waivers.hpp"
#include "profgate/util/text.hpp"
#include "rules/language/glob.hpp"
#include "rules/language/limits.hpp"
#include "rules/language/yaml_tree.hpp"

namespace profgate {
namespace language {
namespace {

constexpr int figure_digits = 6;

/// Drops digits only after the point.
double to_few_digits(double value) {
  return value >= std::pow(10, figure_digits) ? std::round(value)
                                              : *parse_double(fmt::format("{:.{}g}", value, figure_digits));
}

double rounded_up(double value) {
  constexpr double least_whole = 1000;
  if (value >= least_whole || value == std::floor(value)) {
    return std::ceil(value);
  }
  constexpr double past_last_digit = 1.00001;
  const double nearest = to_few_digits(value);
  return nearest >= value ? nearest : to_few_digits(value * past_last_digit);
}

}  // namespace
}  // namespace language

bool is_waivable(const Finding& finding) {
  return !finding.metric.empty() && (finding.status == Status::fail || !finding.function.empty() ||
                                     (finding.rule == "total" && !finding.interval));
}

Waiver waiver_for(const Finding& finding, double margin) {
  Waiver waiver{.function = finding.function, .workload = finding.workload, .event = finding.event};
  if (!finding.function.empty()) {
    waiver.measure =
        static_cast<Measure>(std::ranges::find(measure_names, finding.metric) - measure_names.begin());
  }
  // A figure can break a `max` while it falls.
  const double growth =
      std::max({0.0, finding.candidate - finding.base, finding.interval.value_or(Interval{}).high});
  waiver.from = language::to_few_digits(finding.base);
  waiver.up_to = language::rounded_up(std::max(finding.base + growth, finding.candidate) * (1 + margin));
  return waiver;
}

std::string waiver_text(const Waiver& waiver) {
  std::vector<std::string> pairs;
  const auto add = [&](std::string_view key, std::string_view text) {
    if (!text.empty()) {
      pairs.push_back(fmt::format("{}: {}", key, language::yaml_scalar(text)));
    }
  };
  if (waiver.function.empty()) {
    add("total", waiver.event);
  } else {
    add("function", language::escape_name(waiver.function));
    add("file", waiver.file);
    add("metric", name_of(waiver.measure));
    add("event", waiver.event);
  }
  add("workload", waiver.workload);
  const auto quantity = language::quantity_of(waiver.measure, waiver.event);
  const std::string_view unit = quantity.seconds && !quantity.count ? "s" : "";
  pairs.push_back(fmt::format("from: {}{}, up_to: {}{}", waiver.from, unit, waiver.up_to, unit));
  add("reason", trim(waiver.reason));
  add("expires", waiver.expires);
  return "{" + join(pairs, ", ") + "}";
}

}  // namespace profgate
