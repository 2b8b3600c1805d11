// What the reader should know about the runs behind a trend.
#include <fmt/core.h>

#include "profgate/report/trend_formats.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/trend/names.hpp"
#include "report/trend/remedies.hpp"
#include "report/trend/summary.hpp"

namespace profgate {
namespace report::trend {
namespace {

/// "`a`, `b` and 3 more"
std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t most = 5;
  return first_few(names.size(), most, [&](std::size_t i) { return names[i]; });
}

void add_gap_warnings(const TrendResult& result, const WorkloadTrend& workload,
                      std::vector<std::string>& warnings) {
  for (const Gap& gap : workload.gaps) {
    const bool is_newest = gap.last + 1 == workload.runs.size();
    warnings.push_back(
        gap_words(result, workload, gap) + (gap.finding ? "; the trend leaves that out" : "") +
        (gap.waiver && is_newest
             ? ". If it is intended, add this to the rules file's `accept` list with your reason: " +
                   as_code(waiver_entry(gap.waiver))
             : ""));
  }
}

void add_pin_warnings(const TrendResult& result, std::vector<std::string>& warnings) {
  std::vector<std::string> unpinned;
  std::vector<std::string> stand_ins;
  for (const WorkloadTrend& workload : result.workloads) {
    if (!workload.pin) {
      unpinned.push_back(as_code(workload.name));
    } else if (!workload.pin->is_exact) {
      add_once(stand_ins, fmt::format("{} of {}", as_code(run_name(workload, workload.pinned())),
                                      format_day(*workload.runs[workload.pinned()].date)));
    }
  }
  if (!result.since.empty() && !unpinned.empty()) {
    warnings.push_back(fmt::format("{} has no run of {}, so its creep cannot fail", some_of(unpinned),
                                   as_code(result.since)));
  }
  if (!stand_ins.empty()) {
    warnings.push_back(
        fmt::format("the pin {} has no run, which was pruned or never stored, so creep is measured from {}",
                    as_code(result.since), some_of(stand_ins)));
  }
}

}  // namespace
}  // namespace report::trend

std::vector<std::string> trend_warnings(const TrendResult& result) {
  using namespace report::trend;
  std::vector<std::string> warnings = result.warnings;
  std::vector<std::string> absent;
  for (const WorkloadTrend& workload : result.workloads) {
    add_gap_warnings(result, workload, warnings);
    if (workload.days_absent > 0) {
      absent.push_back(
          fmt::format("{} (last on {})", as_code(workload.name), format_day(*workload.runs.back().date)));
    }
  }
  if (!absent.empty()) {
    warnings.push_back("the newest night is missing for " + some_of(absent));
  }
  add_pin_warnings(result, warnings);
  std::vector<std::string> side_commits;
  for (const RunLabel& run : result.side_runs) {
    add_once(side_commits, as_code(run.commit.substr(0, 7)));
  }
  if (!side_commits.empty()) {
    warnings.push_back(fmt::format(
        "the trend follows the commits that lead to `HEAD` and on from it, and leaves out the runs of {} on "
        "other branches: {}",
        count_of(static_cast<double>(side_commits.size()), "commit"), some_of(side_commits)));
  }
  return warnings;
}

}  // namespace profgate
