// How a trend names its runs and series.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "report/common/phrase.hpp"
#include "report/trend/notices.hpp"

namespace profgate::report::trend {

/// A run's tag, short commit, day or number.
[[nodiscard]] std::string run_name(const WorkloadTrend& workload, std::size_t run);
/// Empty if there is no prefix or no commit.
[[nodiscard]] std::string commit_link(const RunLabel& run, std::string_view commit_url);
/// "`1a2b3c4..5d6e7f8`, 2026-03-14", linked to the later commit.
[[nodiscard]] Phrase commit_range(const Notice& notice, std::string_view commit_url);

/// "benchmark", "test" or "workload".
[[nodiscard]] std::string_view workload_noun(const TrendResult& result);
/// "`name`: " if there are several workloads; otherwise nothing.
[[nodiscard]] std::string workload_prefix(const TrendResult& result, const WorkloadTrend& workload);
/// Of a total that is no CSV column: "total instructions", "CPU time".
[[nodiscard]] std::string total_words(const TrendSeries& series);
/// A series' name, after that prefix.
[[nodiscard]] std::string subject(const TrendResult& result, const WorkloadTrend& workload,
                                  const TrendSeries& series);

}  // namespace profgate::report::trend
