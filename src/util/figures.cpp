#include "profgate/util/figures.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>

namespace profgate {
namespace {

struct UnitStep {
  double size;
  std::string_view name;
};

/// `steps` runs from the largest unit to the smallest.
std::string in_largest_unit(double value, std::span<const UnitStep> steps) {
  while (steps.size() > 1 && std::abs(value) < steps.front().size) {
    steps = steps.subspan(1);
  }
  return fmt::format("{} {}", format_count(value / steps.front().size), steps.front().name);
}

/// To a multiple of 1/`parts`, with halves away from zero. fmt would round them to even, which a page's
/// script cannot do.
double rounded(double value, double parts) { return std::round(value * parts) / parts; }

}  // namespace

std::string format_count(double value) {
  const bool has_decimals = std::abs(value) < 100;
  std::string text =
      fmt::format("{:.{}f}", rounded(std::abs(value), has_decimals ? 100 : 1), has_decimals ? 2 : 0);
  if (text.find('.') != std::string::npos) {
    text.erase(text.find_last_not_of('0') + 1);
    text.erase(text.find_last_not_of('.') + 1);
  } else {
    for (std::size_t end = text.size(); end > 3; end -= 3) {
      text.insert(end - 3, ",");
    }
  }
  return value < 0 && text != "0" ? "-" + text : text;
}

std::string format_amount(double value, std::string_view unit) {
  static constexpr std::array<UnitStep, 4> times{{{1, "s"}, {1e-3, "ms"}, {1e-6, "us"}, {1e-9, "ns"}}};
  static constexpr std::array<UnitStep, 4> sizes{
      {{1 << 30, "GiB"}, {1 << 20, "MiB"}, {1 << 10, "KiB"}, {1, "B"}}};
  if (unit == "seconds") {
    return value == 0 ? "0 s" : in_largest_unit(value, times);
  }
  if (unit == "bytes") {
    return in_largest_unit(value, sizes);
  }
  return unit == "share" ? format_share(value) : format_count(value);
}

std::string format_share(double fraction) {
  const double percent = std::abs(fraction) < 0.0005 ? 0 : fraction * 100;
  return std::abs(percent) < 99.95 ? fmt::format("{:.1f}%", rounded(percent, 10))
                                   : format_count(std::round(percent)) + "%";
}

std::string format_change(double fraction) {
  const std::string text = format_share(fraction);
  return text.starts_with('-') ? text : "+" + text;
}

std::string format_change(double base, double candidate) {
  if (base == 0) {
    return candidate == 0 ? format_change(0) : "new";
  }
  return format_change((candidate - base) / std::abs(base));
}

std::string count_of(double count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

}  // namespace profgate
