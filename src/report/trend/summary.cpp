#include "report/trend/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profgate/util/dates.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "report/common/workload_names.hpp"
#include "report/result/wording.hpp"
#include "report/trend/names.hpp"
#include "report/trend/wording.hpp"

namespace profgate::report::trend {
namespace {

std::string obstacle_words(const TrendResult& result) {
  if (result.obstacle == Obstacle::newest_damaged) {
    return "a damaged file may be the newest run";
  }
  for (const WorkloadTrend& workload : result.workloads) {
    for (const Gap& gap : workload.gaps) {
      if (gap.last + 1 == workload.runs.size() &&
          gap.finding.has_value() == (result.obstacle != Obstacle::newest_missing)) {
        return gap_words(result, workload, gap);
      }
    }
  }
  const RunLabel& newest = result.workloads.front().runs.back();
  return fmt::format("too few runs{} to show a trend", newest.machine.empty() && newest.compiler.empty()
                                                           ? ""
                                                           : " with this machine and compiler");
}

/// "3 runs", or "up to 3 runs of each of 2 benchmarks".
std::string runs_in_words(const TrendResult& result) {
  const auto [fewest, most] = std::ranges::minmax_element(
      result.workloads, {}, [](const WorkloadTrend& one) { return one.runs.size(); });
  const std::string runs = count_of(static_cast<double>(most->runs.size()), "run");
  return result.workloads.size() == 1
             ? runs
             : fmt::format("{}{} of each of {}", fewest->runs.size() < most->runs.size() ? "up to " : "",
                           runs,
                           count_of(static_cast<double>(result.workloads.size()), workload_noun(result)));
}

}  // namespace

std::string summary(const TrendResult& result, std::span<const Notice> notices) {
  if (result.verdict == Verdict::inconclusive) {
    return obstacle_words(result);
  }
  if (result.verdict == Verdict::pass) {
    const auto warnings = new_notices(notices).size();
    return "no new regression" +
           (warnings == 0 ? "" : ", " + count_of(static_cast<double>(warnings), "warning"));
  }
  const Notice& first = notices.front();
  const LevelChange& change = *first.change;
  return fmt::format("{} {} {} {}", subject(result, *first.workload, *first.series), change_words(first),
                     first.is_creep() ? "since" : "at",
                     as_code(run_name(*first.workload, first.is_creep() ? change.previous : change.index)));
}

std::string scope(const TrendResult& result) {
  std::vector<std::int64_t> dates;
  for (const WorkloadTrend& workload : result.workloads) {
    for (const RunLabel& run : workload.runs) {
      if (run.date) {
        dates.push_back(*run.date);
      }
    }
  }
  const std::string period = dates.empty()
                                 ? ""
                                 : fmt::format(" from {} to {}", format_day(std::ranges::min(dates)),
                                               format_day(std::ranges::max(dates)));
  return fmt::format("{}{}; a step is new for {}; rules: {}", runs_in_words(result), period,
                     count_of(static_cast<double>(result.recent_runs), "run"), as_code(result.rules));
}

std::string gap_words(const TrendResult& result, const WorkloadTrend& workload, const Gap& gap) {
  const std::string what = gap.is_column ? as_code(clip(gap.event, 60)) : event_words(gap.event);
  const std::string first = as_code(run_name(workload, gap.first));
  const std::string when = gap.first == gap.last
                               ? "at " + first
                               : fmt::format("from {} to {}", first, as_code(run_name(workload, gap.last)));
  if (!gap.finding) {
    return fmt::format("{}the value of {} is missing {}", workload_prefix(result, workload), what, when);
  }
  const Decision& decision = gap.finding->decision;
  const MeasuredChange& figure = *decision.figure;
  const bool is_proven = decision.reason == Reason::broken_workload;
  return fmt::format("{}the {} {} {}: {} fell from {} to {}{}", workload_prefix(result, workload),
                     noun_for({workload.harness}), is_proven ? "broke" : "may have broken", when,
                     gap.is_column ? what : event_words(figure.event),
                     format_amount(figure.change.base, figure.unit),
                     format_amount(figure.change.candidate, figure.unit),
                     is_proven ? ", and it printed something else" : "");
}

}  // namespace profgate::report::trend
