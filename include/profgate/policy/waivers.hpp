// The only test of a waiver; and how waivers are made and written into a rules file.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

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

struct WaiverUse {
  std::size_t waiver;  ///< An index into Policy::waivers.
  WaiverState state;
  MeasuredChange figure;
};

[[nodiscard]] inline bool holds(const std::optional<WaiverUse>& use) {
  return use && use->state == WaiverState::holds;
}

/// A policy's waivers, as they apply to one workload on one day. The policy must outlive this.
class WaiverTest {
 public:
  WaiverTest(const Policy& policy, std::string workload, std::string today)
      : policy_(&policy), workload_(std::move(workload)), today_(std::move(today)) {}

  /// Of the waivers with these indexes, the one that does most for the figure; nothing if all are for another
  /// workload, event or measure. Which function they name is not tested.
  [[nodiscard]] std::optional<WaiverUse> best_of(std::span<const std::size_t> indexes,
                                                 const MeasuredChange& figure) const;
  /// The same among the waivers for totals. `fall` asks for one that accepts a fall, not growth.
  [[nodiscard]] std::optional<WaiverUse> for_total(const MeasuredChange& figure, bool fall = false) const;

 private:
  const Policy* policy_;
  std::string workload_;
  std::string today_;
};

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
