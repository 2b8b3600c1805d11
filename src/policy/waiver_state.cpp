// Whether a waiver accepts a figure.
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "profgate/policy/waivers.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// A waiver is spent once the baseline has moved towards what it accepted, and never meant for a baseline far
/// off the other way.
bool is_for_this_baseline(const Waiver& waiver, const MeasuredChange& figure) {
  const double towards = (figure.value().base - waiver.from) * (waiver.accepts_fall ? -1 : 1);
  const double range =
      std::abs(waiver.from) *
      (figure.change.is_exact() ? constants::waiver_baseline_range : constants::noisy_waiver_baseline_range);
  return towards <= std::abs(waiver.up_to - waiver.from) / 2 && towards >= -range &&
         (towards <= range || !figure.change.is_exact());
}

std::optional<WaiverState> test_waiver(const Waiver& waiver, const MeasuredChange& figure,
                                       std::string_view workload, std::string_view today) {
  const bool same_event = waiver.event.empty()
                              ? figure.is_main_event
                              : waiver.event == figure.event || figure.measure == Measure::calls;
  if (!same_event || (!waiver.function.empty() && waiver.measure != figure.measure) ||
      (!waiver.workload.empty() && waiver.workload != workload)) {
    return std::nullopt;
  }
  if (!is_for_this_baseline(waiver, figure)) {
    return WaiverState::other_baseline;
  }
  if (has_expired(waiver, today)) {
    return WaiverState::expired;
  }
  // Against a lower baseline, as on a faster machine, it allows the same ratio and no more.
  const auto [base, candidate] = figure.value();
  const double bound = waiver.up_to * (waiver.from > 0 && base < waiver.from ? base / waiver.from : 1);
  const double rounding = 1e-5 * std::abs(bound);  // `from` is written with six digits.
  if (waiver.accepts_fall ? candidate < bound - rounding
                          : candidate > std::min(bound + rounding, waiver.up_to)) {
    return WaiverState::outgrown;
  }
  return has_reason(waiver) ? WaiverState::holds : WaiverState::lacks_reason;
}

}  // namespace

bool has_reason(const Waiver& waiver) {
  // All that profgate has ever printed where a reason belongs.
  constexpr std::array<std::string_view, 3> placeholders{placeholder_reason, "say why",
                                                         "why the growth is worth it"};
  return std::ranges::find(placeholders, trim(waiver.reason)) == placeholders.end();
}

bool has_expired(const Waiver& waiver, std::string_view today) {
  return !waiver.expires.empty() && waiver.expires < today;
}

std::optional<WaiverUse> WaiverTest::best_of(std::span<const std::size_t> indexes,
                                             const MeasuredChange& figure) const {
  std::optional<WaiverUse> best;
  for (const std::size_t index : indexes) {
    const auto state = test_waiver(policy_->waivers[index], figure, workload_, today_);
    if (state && (!best || *state < best->state)) {
      best = {index, *state, figure};
    }
  }
  return best;
}

std::optional<WaiverUse> WaiverTest::for_total(const MeasuredChange& figure, bool fall) const {
  std::vector<std::size_t> indexes;
  for (std::size_t index = 0; index < policy_->waivers.size(); ++index) {
    if (policy_->waivers[index].function.empty() && policy_->waivers[index].accepts_fall == fall) {
      indexes.push_back(index);
    }
  }
  return best_of(indexes, figure);
}

}  // namespace profgate
