// What a new waiver says, and how it is spelled.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "policy/glob.hpp"
#include "policy/limits.hpp"
#include "policy/yaml_tree.hpp"
#include "profgate/policy/waivers.hpp"
#include "profgate/util/text.hpp"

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

/// One iteration of a benchmark takes so little that its seconds would need an exponent.
std::string time_text(double seconds) {
  constexpr double millisecond = 1e-3;
  constexpr double microsecond = 1e-6;
  constexpr double nanosecond = 1e-9;
  if (seconds <= 0 || seconds >= millisecond) {
    return fmt::format("{}s", seconds);
  }
  return seconds >= microsecond ? fmt::format("{:.12g}us", seconds / microsecond)
                                : fmt::format("{:.12g}ns", seconds / nanosecond);
}

}  // namespace
}  // namespace language

void set_bounds(Waiver& waiver, BeforeAfter value, const std::optional<Interval>& interval, double margin) {
  const auto [low, high] = interval.value_or(Interval{value.growth(), value.growth()});
  waiver.from = language::to_few_digits(value.base);
  // A figure can break a `max` while it falls.
  waiver.up_to =
      waiver.accepts_fall
          ? std::min(language::to_few_digits((value.base + low) * (1 - margin)), value.candidate)
          : language::rounded_up(std::max({value.base, value.base + high, value.candidate}) * (1 + margin));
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
  const auto figure = [&](double value) {
    return quantity.seconds && !quantity.count ? language::time_text(value) : fmt::format("{}", value);
  };
  pairs.push_back(fmt::format("from: {}, {}: {}", figure(waiver.from),
                              waiver.accepts_fall ? "down_to" : "up_to", figure(waiver.up_to)));
  add("reason", trim(waiver.reason));
  add("expires", waiver.expires);
  return "{" + join(pairs, ", ") + "}";
}

}  // namespace profgate
