// Finds the runs that are no level to compare with.
#include <algorithm>
#include <cmath>

#include "history/trend/analysis.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/lists.hpp"

namespace profgate::history {
namespace {

/// Whether it is the run's best measure of the work done. Each column stands alone.
bool leads(const Timeline& timeline, const Quantity& quantity, std::size_t run) {
  const auto first = std::ranges::find_if(
      timeline.quantities, [&](const Quantity& one) { return one.is_cost() && !std::isnan(one.total[run]); });
  return quantity.is_column() ? !std::isnan(quantity.total[run])
                              : first != timeline.quantities.end() && &*first == &quantity;
}

std::optional<Decision> lost_work(WorkloadJudge& judge, const Quantity& quantity, std::size_t whole,
                                  std::size_t low) {
  const ComparedRuns* compared = judge.compare({.repeatability = Repeatability::noisy}, {whole}, {low});
  return compared && compared->refusal.empty()
             ? compared->lost_work
             : judge.levels().lost_work(figure_of(quantity, {quantity.total[whole], quantity.total[low]}));
}

/// `runs` are those that the quantity leads.
void find_broken_runs(const Quantity& quantity, Runs runs, WorkloadJudge& judge, std::vector<Gap>& gaps) {
  const auto value = [&](std::size_t run) { return quantity.total[run]; };
  Window sound;
  for (auto run = runs.begin(); run != runs.end(); sound.push_back(*run++)) {
    const std::size_t lowest =
        sound.empty() ? *run : std::ranges::min(last_items(sound, constants::level_runs), {}, value);
    const auto is_low = [&](std::size_t other) {
      return value(lowest) > 0 && value(other) < constants::least_work_if_output_differs * value(lowest);
    };
    const auto loss = is_low(*run) ? lost_work(judge, quantity, lowest, *run) : std::nullopt;
    if (!loss) {
      continue;
    }
    // A low level that lasts is the new level, unless it is nothing at all, or its end shows that it was
    // broken.
    const auto end = std::find_if_not(run, runs.end(), is_low);
    const auto repair = end == runs.end() ? std::nullopt : lost_work(judge, quantity, *end, end[-1]);
    const bool is_brief = static_cast<std::size_t>(end - run) <= judge.policy().trend.recent_runs;
    if ((is_brief && (repair || end == runs.end())) || value(end[-1]) == 0 ||
        (repair && repair->reason == Reason::broken_workload)) {
      gaps.push_back({*run, end[-1], quantity.event, quantity.is_column(), judge.keep(loss),
                      judge.waiver_for(*loss, "")});
      run = end;
      if (run == runs.end()) {
        return;
      }
    }
  }
}

}  // namespace

std::vector<Gap> take_out_gaps(Timeline& timeline, WorkloadJudge& judge) {
  const std::size_t newest = timeline.runs.size() - 1;
  // A run that has another profile in its place has changed profilers.
  const bool newest_has_profile = std::ranges::any_of(timeline.quantities, [&](const Quantity& one) {
    return !one.tool.empty() && !std::isnan(one.total[newest]);
  });
  std::vector<Gap> gaps;
  for (const Quantity& quantity : timeline.quantities) {
    Window runs;
    for (std::size_t run = 0; run <= newest; ++run) {
      if (leads(timeline, quantity, run)) {
        runs.push_back(run);
      }
    }
    find_broken_runs(quantity, runs, judge, gaps);
    if (!runs.empty() && std::isnan(quantity.total[newest]) && !newest_has_profile &&
        newest - runs.back() <= judge.policy().trend.recent_runs) {
      gaps.push_back({runs.back() + 1, newest, quantity.event, quantity.is_column()});
    }
  }
  for (const Gap& gap : gaps) {
    const auto blank = [&](std::vector<double>& values) {
      for (std::size_t run = gap.first; run <= gap.last && !values.empty(); ++run) {
        values[run] = missing;
      }
    };
    for (Quantity& quantity : timeline.quantities) {
      if (gap.finding && (!gap.is_column || quantity.event == gap.event)) {
        blank(quantity.total);
        std::ranges::for_each(quantity.functions, blank, &FunctionCosts::values);
      }
    }
  }
  return gaps;
}

}  // namespace profgate::history
