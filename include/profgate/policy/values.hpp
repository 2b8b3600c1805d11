// The values that rules are written in, for a rules file and for options alike.
#pragma once

#include <optional>
#include <string_view>

#include "profgate/policy/policy.hpp"

namespace profgate {

/// "+5%", "16ms", "1.5 GiB", "+1000" or "109,457". Never negative.
[[nodiscard]] std::optional<Limit> parse_amount(std::string_view text);

/// "99%" or "none", as Policy::confidence. Throws an Error without a position.
[[nodiscard]] std::optional<double> parse_confidence(std::string_view text);

}  // namespace profgate
