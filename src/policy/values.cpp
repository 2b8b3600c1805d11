#include "profgate/policy/values.hpp"

#include <algorithm>
#include <array>

#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace language {
namespace {

/// The value is multiplied by `times` and divided by `over`, so that "5%" is exactly 0.05.
struct UnitSuffix {
  std::string_view text;
  Limit::Unit unit;
  double times = 1;
  double over = 1;
};

// A suffix comes before any that it ends with.
constexpr std::array<UnitSuffix, 17> unit_suffixes{{
    {"%", Limit::Unit::fraction, 1, 100},
    {"ns", Limit::Unit::seconds, 1, 1e9},
    {"us", Limit::Unit::seconds, 1, 1e6},
    {"\u00b5s", Limit::Unit::seconds, 1, 1e6},
    {"\u03bcs", Limit::Unit::seconds, 1, 1e6},
    {"ms", Limit::Unit::seconds, 1, 1e3},
    {"s", Limit::Unit::seconds},
    {"min", Limit::Unit::seconds, 60},
    {"KiB", Limit::Unit::bytes, 1 << 10},
    {"MiB", Limit::Unit::bytes, 1 << 20},
    {"GiB", Limit::Unit::bytes, 1 << 30},
    {"kB", Limit::Unit::bytes, 1e3},
    {"KB", Limit::Unit::bytes, 1e3},
    {"MB", Limit::Unit::bytes, 1e6},
    {"GB", Limit::Unit::bytes, 1e9},
    {"B", Limit::Unit::bytes},
    {"", Limit::Unit::count},
}};

/// "109,457" or "109_457", as opposed to a decimal comma.
bool is_grouped(std::string_view number, char separator) {
  const auto groups = split(number, separator);
  return !groups[0].empty() && groups[0].size() <= 3 && !groups[0].starts_with('0') &&
         !contains(number, ".") &&
         std::all_of(groups.begin() + 1, groups.end(), [](auto group) { return group.size() == 3; });
}

}  // namespace
}  // namespace language

std::optional<Limit> parse_amount(std::string_view text) {
  constexpr double largest = 1e30;  // Keeps every product with a measured figure finite.
  const auto& suffix = *std::ranges::find_if(language::unit_suffixes,
                                             [&](const auto& known) { return text.ends_with(known.text); });
  auto digits = text.substr(0, text.size() - suffix.text.size());
  digits.remove_prefix(digits.starts_with('+') ? 1 : 0);
  std::string number(trim(digits));
  for (const char separator : {',', '_'}) {
    if (suffix.unit == Limit::Unit::count && language::is_grouped(number, separator)) {
      std::erase(number, separator);
    }
  }
  const auto value = parse_double(number);
  if (!value || number.starts_with('-') || *value > largest) {
    return std::nullopt;
  }
  return Limit{.unit = suffix.unit, .value = *value * suffix.times / suffix.over, .text = std::string(text)};
}

std::optional<double> parse_confidence(std::string_view text) {
  if (text == "none") {
    return std::nullopt;
  }
  const auto amount = parse_amount(text);
  if (!amount || amount->unit != Limit::Unit::fraction || amount->value < 0.5 || amount->value >= 1) {
    throw Error("the confidence cannot be " + excerpt(text),
                "give a percentage from 50% to below 100%, such as 99%; or none");
  }
  return amount->value;
}

}  // namespace profgate
