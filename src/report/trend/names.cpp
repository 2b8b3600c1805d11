#include "report/trend/names.hpp"

#include <fmt/core.h>

#include "profgate/util/dates.hpp"
#include "profgate/util/text.hpp"
#include "profgate/util/url.hpp"
#include "report/common/source_link.hpp"
#include "report/common/workload_names.hpp"
#include "report/result/wording.hpp"

namespace profgate::report::trend {
namespace {

std::string short_commit(const std::string& commit) {
  constexpr std::size_t digits = 7;
  return commit.size() >= 32 && names_commit(commit.substr(0, digits), commit) ? commit.substr(0, digits)
                                                                               : clip(commit, 40);
}

}  // namespace

std::string run_name(const WorkloadTrend& workload, std::size_t run) {
  const RunLabel& label = workload.runs[run];
  if (!label.tags.empty()) {
    return clip(label.tags.front(), 40);
  }
  if (!label.commit.empty()) {
    return short_commit(label.commit);
  }
  return label.date ? format_day(*label.date) : fmt::format("run {}", run);
}

std::string commit_link(const RunLabel& run, std::string_view commit_url) {
  return commit_url.empty() || run.commit.empty() ? ""
                                                  : link_prefix(commit_url) + percent_encoded(run.commit);
}

Phrase commit_range(const Notice& notice, std::string_view commit_url) {
  const WorkloadTrend& workload = *notice.workload;
  const RunLabel& run = workload.runs[notice.change->index];
  const std::string from = run_name(workload, notice.change->previous);
  const std::string to = run_name(workload, notice.change->index);
  const bool adds_day = run.date && !notice.is_creep() && to != format_day(*run.date);
  return {.text = as_code(from + ".." + to) + (adds_day ? ", " + format_day(*run.date) : ""),
          .link = commit_link(run, commit_url)};
}

std::string_view workload_noun(const TrendResult& result) {
  std::vector<std::string_view> harnesses;
  harnesses.reserve(result.workloads.size());
  for (const WorkloadTrend& workload : result.workloads) {
    harnesses.emplace_back(workload.harness);
  }
  return noun_for(harnesses);
}

std::string workload_prefix(const TrendResult& result, const WorkloadTrend& workload) {
  return result.workloads.size() > 1 ? workload_code(workload.name, 60) + ": " : "";
}

std::string total_words(const TrendSeries& series) {
  return (series.name == series.event ? "" : "total ") + event_words(series.event);
}

std::string subject(const TrendResult& result, const WorkloadTrend& workload, const TrendSeries& series) {
  const std::string prefix = workload_prefix(result, workload);
  if (series.is_function) {
    return prefix + function_code(series.name);
  }
  const bool is_column = series.unit.empty();
  return prefix + (is_column ? as_code(clip(series.name, 60)) : total_words(series));
}

}  // namespace profgate::report::trend
