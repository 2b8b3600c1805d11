// What is said about a history as a whole.
#pragma once

#include <span>
#include <string>

#include "report/trend/notices.hpp"

namespace profgate::report::trend {

/// The answer that follows the verdict's badge.
[[nodiscard]] std::string summary(const TrendResult& result, std::span<const Notice> notices);
/// "365 runs from 2026-01-01 to 2026-12-31; a step is new for 7 runs; rules: `default`"
[[nodiscard]] std::string scope(const TrendResult& result);
/// "the workload broke at `1a2b3c4`", or the like for a missing value.
[[nodiscard]] std::string gap_words(const TrendResult& result, const WorkloadTrend& workload, const Gap& gap);

}  // namespace profgate::report::trend
