#include "profgate/history/trend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "history/store/names.hpp"
#include "history/trend/analysis.hpp"
#include "profgate/history/commits.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace history {
namespace {

/// Whether the newest run could be held against earlier ones.
bool has_enough_runs(const QuantityContext& context) {
  const Environments& environments = context.environments;
  return !environments.runs.empty() &&
         environments.groups[environments.of[environments.runs.back()]].size() >=
             2 * std::min(constants::least_level_runs, context.level_width());
}

bool fails(const TrendSeries& series) {
  return (series.creep && series.creep->status == TrendStatus::fail) ||
         std::ranges::count(series.change_points, TrendStatus::fail, &LevelChange::status) > 0;
}

Obstacle obstacle_of(const Gap& gap) {
  if (!gap.finding) {
    return Obstacle::newest_missing;
  }
  return gap.finding->decision.reason == Reason::broken_workload ? Obstacle::newest_broken
                                                                 : Obstacle::newest_lost_work;
}

class TrendBuilder {
 public:
  TrendBuilder(const std::string& source, const Policy& policy, const TrendOptions& options)
      : policy_(policy),
        options_(options),
        pins_(policy.trend.since),
        result_{.source = source,
                .rules = policy.name,
                .since = policy.trend.since,
                .recent_runs = policy.trend.recent_runs} {}

  void add_store(const std::string& store) {
    StoreListing listing = list_store(store);
    if (const std::string& only = options_.workload; !only.empty()) {
      std::erase_if(listing.runs, [&](const StoredRun& run) { return run.label.workload != only; });
      std::erase_if(listing.damaged,
                    [&](const DamagedRun& run) { return !may_be_run_since(run.path, only, 0); });
    }
    follow_commit_graph(listing.runs);
    std::map<std::string, std::vector<StoredRun>> workloads;
    std::set<std::int64_t> days;
    for (StoredRun& run : listing.runs) {
      if (!is_in_trend(run, pins_)) {
        result_.side_runs.push_back(std::move(run.label));
      } else {
        days.insert(*run.label.date / seconds_per_day);
        workloads[run.label.workload].push_back(std::move(run));
      }
    }
    for (const auto& [name, runs] : workloads) {
      if (Timeline timeline = read_store_timeline(runs, policy_, listing.damaged); !timeline.runs.empty()) {
        const auto last = std::ranges::max(timeline.runs, {}, &RunLabel::date).date;
        const auto later = std::distance(days.upper_bound(*last / seconds_per_day), days.end());
        add(std::move(timeline), workloads.size(), static_cast<std::size_t>(later));
      }
    }
    std::ranges::for_each(listing.damaged, [&](const DamagedRun& run) { add_damaged(run); });
  }

  /// `workloads` are tested together. Nothing is new in one that the others have long gone on without.
  void add(Timeline timeline, std::size_t workloads, std::size_t days_absent) {
    const bool is_retired = days_absent > policy_.trend.recent_runs;
    WorkloadJudge judge(timeline, policy_, options_.today);
    WorkloadTrend workload{.name = timeline.name,
                           .runs = timeline.runs,
                           .command = timeline.provenance.command,
                           .harness = timeline.provenance.harness,
                           .per_iteration = timeline.provenance.iterations != 0,
                           .pin = pins_.find(timeline.runs),
                           .days_absent = is_retired ? 0 : days_absent,
                           .gaps = take_out_gaps(timeline, judge)};
    for (const Quantity& quantity : timeline.quantities) {
      const QuantityContext context{
          .quantity = quantity,
          .judge = judge,
          .environments = {quantity, timeline.runs, is_retired ? 0 : policy_.trend.recent_runs},
          .significance = std::clamp(1 - policy_.confidence.value_or(0.99), 1e-9, 0.5),
          .totals = workloads * timeline.quantities.size(),
          .pin = workload.pin};
      has_enough_runs_ |= has_enough_runs(context);
      std::ranges::move(analyse_quantity(context), std::back_inserter(workload.series));
    }
    for (const Gap& gap : workload.gaps) {
      if (gap.last + 1 == workload.runs.size() && !is_retired) {
        result_.obstacle = std::max(result_.obstacle, obstacle_of(gap));
      }
    }
    std::ranges::move(timeline.warnings, std::back_inserter(result_.warnings));
    result_.workloads.push_back(std::move(workload));
  }

  [[nodiscard]] TrendResult finish() && {
    if (result_.workloads.empty()) {
      const std::string which =
          options_.workload.empty() ? "" : " of the workload " + excerpt(options_.workload);
      throw Error(fmt::format("{} holds no run{} that can be read", result_.source, which),
                  result_.warnings.empty() ? "'profgate history add' stores one, and 'list' shows them"
                                           : result_.warnings.front());
    }
    if (!result_.since.empty() && std::ranges::none_of(result_.workloads, [](const WorkloadTrend& one) {
          return one.pin.has_value();
        })) {
      throw Error(fmt::format("{} has no run for {}, which creep is to be measured from", result_.source,
                              excerpt(result_.since)),
                  "give a run's tag or commit, or a date such as 2026-03-14 if the runs have dates");
    }
    result_.obstacle = std::max(result_.obstacle, has_enough_runs_ ? Obstacle::none : Obstacle::too_few_runs);
    result_.verdict = result_.obstacle == Obstacle::none ? Verdict::pass : Verdict::inconclusive;
    for (const WorkloadTrend& workload : result_.workloads) {
      result_.verdict = std::ranges::any_of(workload.series, fails) ? Verdict::fail : result_.verdict;
    }
    result_.fails_build = result_.verdict == Verdict::fail || (result_.obstacle > Obstacle::too_few_runs &&
                                                               policy_.inconclusive == Reaction::fail);
    return std::move(result_);
  }

 private:
  void add_damaged(const DamagedRun& run) {
    result_.warnings.push_back(run.message);
    const auto is_its_own = [&](const WorkloadTrend& one) {
      return workload_folder(run.path) == folder_name(one.name);
    };
    const auto may_follow = [&](const WorkloadTrend& one) {
      return may_be_run_since(run.path, one.name, *one.runs.back().date);
    };
    if (std::ranges::none_of(result_.workloads, is_its_own) ||
        std::ranges::any_of(result_.workloads, may_follow)) {
      result_.obstacle = Obstacle::newest_damaged;
    }
  }

  const Policy& policy_;
  const TrendOptions& options_;
  PinFinder pins_;
  TrendResult result_;
  bool has_enough_runs_ = false;
};

}  // namespace
}  // namespace history

TrendResult analyse_trend(const std::string& source, const Policy& policy, const TrendOptions& options) {
  history::TrendBuilder builder(source, policy, options);
  if (std::filesystem::is_directory(source)) {
    builder.add_store(source);
  } else {
    history::Timeline timeline = history::read_csv_timeline(source);
    timeline.name = options.workload;
    std::erase_if(timeline.quantities, [&](const history::Quantity& column) {
      return policy.ignore.matches(NameForms(column.name));
    });
    builder.add(std::move(timeline), 1, 0);
  }
  return std::move(builder).finish();
}

}  // namespace profgate
