// Gathers what was found in each of a quantity's series.
#include <algorithm>
#include <cmath>

#include "history/trend/analysis.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/parallel.hpp"

namespace profgate::history {
namespace {

/// The functions of a quantity that keep their values. All of a large program's would make a report of 30 MB.
constexpr std::size_t charted_functions = 200;

/// Environments that take turns each see the same change; the first to see it stands for them.
std::vector<LevelChange> distinct_changes(std::vector<LevelChange> steps) {
  std::ranges::stable_sort(steps, {}, &LevelChange::index);
  std::vector<LevelChange> changes;
  for (LevelChange& step : steps) {
    const auto is_same = [&](const LevelChange& earlier) {
      return (step.after > step.before) == (earlier.after > earlier.before) && earlier.status <= step.status;
    };
    const auto overlapping = std::ranges::upper_bound(changes, step.previous, {}, &LevelChange::index);
    if (std::none_of(overlapping, changes.end(), is_same)) {
      changes.push_back(std::move(step));
    }
  }
  return changes;
}

/// Drops the runs that belong to another environment than `anchor`, or lie across a step from it.
void narrow(Window& runs, std::size_t anchor, const Environments& environments,
            std::span<const LevelChange> steps) {
  std::erase_if(runs, [&](std::size_t run) {
    const auto divides = [&](const LevelChange& step) {
      return environments.of[step.index] == environments.of[anchor] &&
             (run < step.index) != (anchor < step.index);
    };
    return run != anchor &&
           (environments.of[run] != environments.of[anchor] || std::ranges::any_of(steps, divides));
  });
}

TrendSeries series_of(const QuantityContext& context, std::vector<double> values,
                      std::vector<LevelChange> steps) {
  const Quantity& quantity = context.quantity;
  const auto& environment_of = context.environments.of;
  Shift span = since_pinned(context);
  if (!span.after.empty()) {
    const std::size_t newest = span.after.back();
    const auto alike = std::ranges::find(span.before, environment_of[newest],
                                         [&](std::size_t run) { return environment_of[run]; });
    narrow(span.before, alike == span.before.end() ? span.before.front() : *alike, context.environments,
           steps);
    narrow(span.after, newest, context.environments, steps);
  }
  values.resize(quantity.total.size());
  const BeforeAfter levels{level_in(values, span.before), level_in(values, span.after)};
  const double total = level_in(quantity.total, span.before);
  return {.event = quantity.event,
          .unit = quantity.unit,
          .exact = quantity.is_exact(),
          .values = std::move(values),
          .pinned_level = levels.base,
          .newest_level = levels.candidate,
          .impact = total == 0 ? 0 : levels.growth() / std::abs(total),
          .change_points = distinct_changes(std::move(steps))};
}

TrendSeries total_series(const QuantityContext& context, JudgedSteps& steps) {
  const Environments& environments = context.environments;
  TrendSeries total = series_of(context, context.quantity.total, std::move(steps.total));
  total.name = context.quantity.name;
  total.creep = judge_creep(context, steps.large, {total.pinned_level, total.newest_level});
  for (const std::size_t place : environments.arrivals) {
    const std::size_t previous = environments.runs[place - 1];
    const std::size_t run = environments.runs[place];
    const Runs before = before_run(environments.groups[environments.of[previous]], run);
    const Runs after = from_run(environments.groups[environments.of[run]], run);
    total.change_points.push_back(
        {.previous = previous,
         .index = run,
         .before = level_in(total.values, last_items(before, context.level_width())),
         .after = level_in(total.values, first_items(after, context.level_width())),
         .status = TrendStatus::environment});
  }
  std::ranges::stable_sort(total.change_points, {}, &LevelChange::index);
  return total;
}

}  // namespace

std::vector<TrendSeries> analyse_quantity(const QuantityContext& context) {
  JudgedSteps steps = judge_steps(context);
  std::vector<std::size_t> ids;
  std::ranges::transform(steps.functions, std::back_inserter(ids), [](const auto& one) { return one.first; });
  std::vector<TrendSeries> functions(ids.size());
  std::vector<std::tuple<TrendStatus, double, double, std::size_t>> ranks(ids.size());
  parallel_for(ids.size(), [&](std::size_t i) {
    const FunctionCosts& function = context.quantity.functions[ids[i]];
    TrendSeries& series = functions[i] =
        series_of(context, function.values, std::move(steps.functions.at(ids[i])));
    series.name = demangle(function.symbol);
    series.is_function = true;
    series.file = function.file;
    std::ranges::transform(function.former_symbols, std::back_inserter(series.former_names), demangle);
    const auto worst = std::ranges::min_element(series.change_points, {}, &LevelChange::status);
    ranks[i] = {worst == series.change_points.end() ? TrendStatus::minor : worst->status,
                -std::abs(series.impact), -series.newest_level, i};
  });
  std::ranges::sort(ranks);

  std::vector<TrendSeries> all{total_series(context, steps)};
  for (const auto& rank : ranks) {
    all.push_back(std::move(functions[std::get<3>(rank)]));
    if (all.size() > charted_functions + 1) {
      all.back().values = std::vector<double>();
    }
  }
  return all;
}

}  // namespace profgate::history
