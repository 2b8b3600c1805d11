// The only test of a waiver; and how waivers are made and written into a rules file.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "profgate/policy/breach.hpp"
#include "profgate/policy/policy.hpp"

namespace profgate {

inline constexpr double default_waiver_margin = 0.01;

/// The reason in the waivers that reports offer. It is none: such a waiver accepts nothing.
inline constexpr std::string_view placeholder_reason = "why this is worth it";

[[nodiscard]] bool has_reason(const Waiver& waiver);
/// `today` is YYYY-MM-DD.
[[nodiscard]] bool has_expired(const Waiver& waiver, std::string_view today);

/// From the most to the least that can be said for a waiver.
enum class WaiverState { holds, lacks_reason, expired, outgrown, other_baseline };

/// Nothing if the waiver is for another workload, event or measure. Which function it names is not tested.
[[nodiscard]] std::optional<WaiverState> test_waiver(const Waiver& waiver, const MeasuredChange& figure,
                                                     std::string_view workload, std::string_view today);

/// Sets `from` and `up_to` so that the waiver accepts `value`, or the top of its interval, and `margin` (a
/// fraction of that) more. For a waiver that accepts a fall, it is the bottom, and less.
void set_bounds(Waiver& waiver, BeforeAfter value, const std::optional<Interval>& interval, double margin);

/// One line of YAML. Two waivers mean the same if and only if their lines are equal.
[[nodiscard]] std::string waiver_text(const Waiver& waiver);

/// The rules text `yaml` with the waivers added to its `accept` list, and every other byte as it was.
/// Throws unless the result reads back as the old rules and the new waivers. `file` is as for parse_policy.
[[nodiscard]] std::string add_waivers(std::string_view yaml, const std::string& file,
                                      std::span<const Waiver> waivers);

}  // namespace profgate
