// Turns findings into waivers, and writes waivers into a rules file.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "profgate/rules/policy.hpp"
#include "profgate/rules/result.hpp"

namespace profgate {

inline constexpr double default_waiver_margin = 0.01;

/// It has figures, and is not a noisy total that is inconclusive: no waiver mends a lack of data.
[[nodiscard]] bool is_waivable(const Finding& finding);

/// Accepts the finding's figure, or the top of its interval, and `margin` (a fraction of it) more.
/// The finding must be waivable. The reason, the file and the expiry are left empty.
[[nodiscard]] Waiver waiver_for(const Finding& finding, double margin);

/// One line of YAML. Two waivers mean the same if and only if their lines are equal.
[[nodiscard]] std::string waiver_text(const Waiver& waiver);

/// The rules text `yaml` with the waivers added to its `accept` list, and every other byte as it was.
/// Throws unless the result reads back as the old rules and the new waivers. `file` is as for parse_policy.
[[nodiscard]] std::string add_waivers(std::string_view yaml, const std::string& file,
                                      std::span<const Waiver> waivers);

}  // namespace profgate
