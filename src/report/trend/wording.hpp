// What the trend reports say. Each sentence is made here once, so formats differ only in markup.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/history/trend_result.hpp"
#include "profgate/report/result.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report::trend {

/// A step or creep with its context.
struct Notice {
  const WorkloadTrend* workload;
  const TrendSeries* series;
  const LevelChange* change;

  [[nodiscard]] bool is_creep() const { return series->creep && change == &*series->creep; }
  [[nodiscard]] bool is_new() const { return change->status <= TrendStatus::warn; }
};

/// All that is not minor: failures, then warnings, then the rest from the newest back. A function comes
/// before the total that it explains.
[[nodiscard]] std::vector<Notice> notices_of(const TrendResult& result);

inline constexpr std::string_view accept_words =
    "If the cost is intended, add this to the rules file with your reason:";
/// The lines of YAML that accept every failure; none if nothing fails.
[[nodiscard]] std::vector<std::string> accept_lines(std::span<const Notice> notices);

inline constexpr std::string_view bisect_words =
    "Several commits lie between those runs. To find the first that fails, run:";
/// The command that finds the commit behind a new step; empty if there is only one, or they are unknown.
[[nodiscard]] std::string bisect_command(const Notice& notice);
/// Each once, and a comment on any word that the user must fill in.
[[nodiscard]] std::vector<std::string> bisect_lines(std::span<const Notice> notices);

/// One line of YAML, with a placeholder for the reason; empty without a waiver.
[[nodiscard]] std::string waiver_entry(const std::optional<Waiver>& waiver);

/// As spelled in JSON.
[[nodiscard]] std::string_view status_word(TrendStatus status);
[[nodiscard]] Phrase status_phrase(TrendStatus status);
/// The answer that follows the verdict's badge.
[[nodiscard]] std::string summary(const TrendResult& result, std::span<const Notice> notices);
/// "365 runs from 2026-01-01 to 2026-12-31; rules: `default`"
[[nodiscard]] std::string scope(const TrendResult& result);

/// A run's tag, short commit, day or number.
[[nodiscard]] std::string run_name(const WorkloadTrend& workload, std::size_t run);
/// Empty if there is no prefix or no commit.
[[nodiscard]] std::string commit_link(const RunLabel& run, std::string_view commit_url);
/// A series' name, with its workload if there are several.
[[nodiscard]] std::string subject(const TrendResult& result, const WorkloadTrend& workload,
                                  const TrendSeries& series);
/// "+12.0% (1,000 -> 1,120), limit +2%"
[[nodiscard]] std::string figures(const Notice& notice);
/// "`1a2b3c4..5d6e7f8`, 2026-03-14", linked to the later commit.
[[nodiscard]] Phrase commit_range(const Notice& notice, std::string_view commit_url);
/// Its note, confidence and contributors, a sentence each.
[[nodiscard]] std::vector<std::string> details(const Notice& notice);

/// What a comparison says about a function's step; nothing for a total.
[[nodiscard]] std::optional<Finding> function_finding(const LevelChange& change);
/// A sentence, or empty.
[[nodiscard]] std::string note_of(const Notice& notice);
/// The limit that it breaks, as written; or empty.
[[nodiscard]] std::string limit_of(const LevelChange& change);
/// "+12.0%", or "crept +6.1%".
[[nodiscard]] std::string change_words(const Notice& notice);

/// "the workload broke at `1a2b3c4`": the same for a missing value.
[[nodiscard]] std::string gap_words(const TrendResult& result, const WorkloadTrend& workload, const Gap& gap);

}  // namespace profgate::report::trend
