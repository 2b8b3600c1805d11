// The changes that a trend reports, in order of importance.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "profgate/history/trend_result.hpp"

namespace profgate::report::trend {

/// A step or creep with its context.
struct Notice {
  const WorkloadTrend* workload;
  const TrendSeries* series;
  const LevelChange* change;

  [[nodiscard]] bool is_creep() const { return series->creep && change == &*series->creep; }
  [[nodiscard]] bool is_new() const { return change->status <= TrendStatus::warn; }
  [[nodiscard]] bool waits_more() const {
    return change->finding && change->finding->decision.reason == Reason::waits_more;
  }
};

/// Such as the allocations of a program that makes none. Only formats for machines list it.
[[nodiscard]] bool is_always_zero(const TrendSeries& series);

/// All that is not minor: failures, then warnings, then the rest from the newest back. A function comes
/// before the total that it explains.
[[nodiscard]] std::vector<Notice> notices_of(const TrendResult& result);
/// Those at their start that are new.
[[nodiscard]] std::span<const Notice> new_notices(std::span<const Notice> notices);

}  // namespace profgate::report::trend
