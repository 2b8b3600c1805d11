#include "report/trend/notices.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace profgate::report::trend {
namespace {

/// A step in elapsed time says nothing new if CPU time has it too, whose waiver also covers it.
bool repeats_cpu_time(const Notice& notice) {
  const LevelChange& step = *notice.change;
  const auto is_same = [&](const LevelChange& other) {
    return other.index == step.index && other.status <= step.status;
  };
  if (notice.series->event != "elapsed_time" || notice.series->unit.empty() || notice.is_creep() ||
      notice.waits_more()) {
    return false;
  }
  const auto cpu = std::ranges::find(notice.workload->series, "cpu_time", &TrendSeries::event);
  return cpu != notice.workload->series.end() && std::ranges::any_of(cpu->change_points, is_same);
}

}  // namespace

bool is_always_zero(const TrendSeries& series) {
  return !series.is_function &&
         std::ranges::none_of(series.values, [](double value) { return std::abs(value) > 0; });
}

std::vector<Notice> notices_of(const TrendResult& result) {
  std::vector<Notice> notices;
  for (const WorkloadTrend& workload : result.workloads) {
    for (const TrendSeries& series : workload.series) {
      for (const LevelChange& change : series.change_points) {
        notices.push_back({&workload, &series, &change});
      }
      if (series.creep) {
        notices.push_back({&workload, &series, &*series.creep});
      }
    }
  }
  std::erase_if(notices, [](const Notice& notice) {
    return notice.change->status == TrendStatus::minor || is_always_zero(*notice.series) ||
           repeats_cpu_time(notice);
  });
  std::ranges::stable_sort(notices, {}, [](const Notice& notice) {
    return std::tuple(std::min(notice.change->status, TrendStatus::old), notice.is_creep(),
                      notice.workload->runs.size() - notice.change->index, !notice.series->is_function);
  });
  return notices;
}

std::span<const Notice> new_notices(std::span<const Notice> notices) {
  return {notices.begin(), std::ranges::partition_point(notices, &Notice::is_new)};
}

}  // namespace profgate::report::trend
