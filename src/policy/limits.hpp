// Reads amounts, and checks that their units fit what they limit.
#pragma once

#include <string>
#include <string_view>

#include "policy/field.hpp"
#include "profgate/policy/policy.hpp"

namespace profgate::language {

/// The amounts that make sense for one figure. Growth may always be a percentage.
struct Quantity {
  std::string name;    ///< For messages.
  bool share = false;  ///< The figure itself may be given as a percentage of the program.
  bool count = false;
  bool seconds = false;
  bool bytes = false;
  bool whole = true;  ///< A count has no fraction, so "0.05" is a mistake for "5%".
};

/// `event` may be empty, or one that only the profile knows.
[[nodiscard]] Quantity quantity_of(Measure measure, std::string_view event);

/// A figure itself, as opposed to its growth.
[[nodiscard]] Limit read_figure(const Field& field, const Quantity& quantity);
/// Overwrites those of `warn`, `fail` and `max` that the section has.
void read_limits(const Section& section, const Quantity& quantity, Limits& limits);
/// A percentage from 0% to 100%, as a fraction.
[[nodiscard]] double read_share(const Field& field);

}  // namespace profgate::language
