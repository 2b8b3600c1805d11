#include "profgate/history/trend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "history/store/names.hpp"
#include "history/trend/series.hpp"
#include "profgate/history/commits.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace history {
namespace {

/// A tag or commit of a run, a date, or whatever git can resolve. A date or a commit without a run of its
/// own stands for the first run after it, or else the newest.
std::optional<std::size_t> find_pinned(const std::vector<RunLabel>& runs, const std::string& since) {
  const auto find = [&](const auto& wanted) {
    return static_cast<std::size_t>(std::ranges::find_if(runs, wanted) - runs.begin());
  };
  std::size_t found = find([&](const RunLabel& run) { return is_named(run, since); });
  auto date = parse_moment(since);
  if (const auto commit = found == runs.size() && !date ? find_commit(since) : std::nullopt) {
    found = find([&](const RunLabel& run) { return names_commit(commit->hash, run.commit); });
    date = commit->date;
  }
  if (found == runs.size() && date && runs.back().date) {
    found = std::min(runs.size() - 1, find([&](const RunLabel& run) { return run.date >= date; }));
  }
  return found < runs.size() ? std::optional(found) : std::nullopt;
}

/// Whether the newest run could be held against earlier ones.
bool can_judge(const Analysis& analysis) {
  constexpr std::size_t least_noisy_runs = 6;
  const std::size_t least = analysis.is_exact() ? 2 : least_noisy_runs;
  const Environments& environments = analysis.environments;
  return environments.groups[environments.of[environments.runs.back()]].size() >= least;
}

bool fails(const TrendSeries& series) {
  return (series.creep && series.creep->status == TrendStatus::fail) ||
         std::ranges::count(series.change_points, TrendStatus::fail, &LevelChange::status) > 0;
}

class TrendBuilder {
 public:
  TrendBuilder(const std::string& source, const Policy& policy, const TrendOptions& options)
      : policy_(&policy),
        options_(&options),
        result_{.source = source, .rules = policy.name, .recent_runs = policy.trend.recent_runs} {}

  /// `workloads` are tested together. Nothing is new in one that is `retired`.
  void add(Timeline timeline, std::size_t workloads, bool retired) {
    const std::string& since = policy_->trend.since;
    const auto pinned = since.empty() ? std::nullopt : find_pinned(timeline.runs, since);
    has_pin_ |= pinned.has_value();
    if (!since.empty() && !pinned) {
      timeline.warnings.push_back(fmt::format("{} has no run of {}, so its creep cannot fail",
                                              as_code(timeline.name), as_code(since)));
    }
    WorkloadTrend workload{.name = timeline.name, .pinned = pinned.value_or(0)};
    for (const Gauge& gauge : timeline.gauges) {
      Referee referee(timeline, gauge, *policy_, options_->today);
      const Analysis analysis{
          .gauge = &gauge,
          .labels = timeline.runs,
          .environments = {gauge, timeline.runs, retired ? 0 : policy_->trend.recent_runs},
          .rules = {*policy_, gauge, timeline.name, options_->today},
          .referee = &referee,
          .significance = std::clamp(1 - policy_->confidence.value_or(0.99), 1e-9, 0.5),
          .totals = workloads * timeline.gauges.size(),
          .pinned = workload.pinned,
          .pinned_by_user = pinned.has_value()};
      judged_ |= can_judge(analysis);
      std::ranges::move(analyse_gauge(analysis), std::back_inserter(workload.series));
    }
    workload.runs = std::move(timeline.runs);
    std::ranges::move(timeline.warnings, std::back_inserter(result_.warnings));
    result_.workloads.push_back(std::move(workload));
  }

  void add_damaged(const DamagedRun& run) {
    result_.warnings.push_back(run.message);
    bool has_workload = false;
    for (const WorkloadTrend& workload : result_.workloads) {
      has_workload |= workload_folder(run.path) == folder_name(workload.name);
      result_.newest_damaged |= may_be_run_since(run.path, workload.name, *workload.runs.back().date);
    }
    result_.newest_damaged |= !has_workload;
  }

  [[nodiscard]] TrendResult finish() && {
    if (result_.workloads.empty()) {
      const std::string which =
          options_->workload.empty() ? "" : " of the workload " + excerpt(options_->workload);
      throw Error(fmt::format("{} holds no run{} that can be read", result_.source, which),
                  result_.warnings.empty() ? "'profgate history add' stores one, and 'list' shows them"
                                           : result_.warnings.front());
    }
    if (!policy_->trend.since.empty() && !has_pin_) {
      throw Error(fmt::format("{} has no run for {}, which creep is to be measured from", result_.source,
                              excerpt(policy_->trend.since)),
                  "give a run's tag or commit, or a date such as 2026-03-14 if the runs have dates");
    }
    result_.verdict = judged_ && !result_.newest_damaged ? Verdict::pass : Verdict::inconclusive;
    for (const WorkloadTrend& workload : result_.workloads) {
      result_.verdict = std::ranges::any_of(workload.series, fails) ? Verdict::fail : result_.verdict;
    }
    return std::move(result_);
  }

 private:
  const Policy* policy_;
  const TrendOptions* options_;
  TrendResult result_;
  bool has_pin_ = false;
  bool judged_ = false;
};

/// The other workloads went on for more than `recent_runs` days without this one.
bool is_retired(const StoredRun& newest, std::span<const StoredRun> all, std::size_t recent_runs) {
  std::set<std::int64_t> later_days;
  for (const StoredRun& run : all) {
    if (run.label.date > newest.label.date) {
      later_days.insert(*run.label.date / seconds_per_day);
    }
  }
  return later_days.size() > recent_runs;
}

void add_store(TrendBuilder& builder, const std::string& store, const Policy& policy,
               const std::string& only) {
  StoreListing listing = list_store(store);
  if (!only.empty()) {
    std::erase_if(listing.runs, [&](const StoredRun& run) { return run.label.workload != only; });
    std::erase_if(listing.damaged,
                  [&](const DamagedRun& run) { return !may_be_run_since(run.path, only, 0); });
  }
  std::vector<std::span<const StoredRun>> workloads;
  for (auto first = listing.runs.begin(); first != listing.runs.end();) {
    const auto end = std::find_if(first, listing.runs.end(), [&](const StoredRun& run) {
      return run.label.workload != first->label.workload;
    });
    workloads.emplace_back(std::exchange(first, end), end);
  }
  for (const auto runs : workloads) {
    if (Timeline timeline = read_store_timeline(runs, policy, listing.damaged); !timeline.runs.empty()) {
      builder.add(std::move(timeline), workloads.size(),
                  is_retired(runs.back(), listing.runs, policy.trend.recent_runs));
    }
  }
  for (const DamagedRun& run : listing.damaged) {
    builder.add_damaged(run);
  }
}

}  // namespace
}  // namespace history

TrendResult analyse_trend(const std::string& source, const Policy& policy, const TrendOptions& options) {
  history::TrendBuilder builder(source, policy, options);
  if (std::filesystem::is_directory(source)) {
    history::add_store(builder, source, policy, options.workload);
  } else {
    history::Timeline timeline = history::read_csv_timeline(source);
    timeline.name = options.workload;
    std::erase_if(timeline.gauges,
                  [&](const history::Gauge& gauge) { return policy.ignore.matches(NameForms(gauge.name)); });
    builder.add(std::move(timeline), 1, false);
  }
  return std::move(builder).finish();
}

}  // namespace profgate
