// Chooses a gauge's series, and gathers what was found in each.
#include "history/trend/series.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "profgate/model/profile.hpp"
#include "profgate/model/working_set.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/parallel.hpp"

namespace profgate::history {
namespace {

/// The functions of a gauge that keep their values. All of a large program's would make a report of 30 MB.
constexpr std::size_t charted_functions = 200;

/// Those that are hot over the whole history or in the recent runs, and any that could break a limit.
std::vector<const Track*> hot_tracks(const Analysis& analysis) {
  const Gauge& gauge = *analysis.gauge;
  const Policy& policy = analysis.rules.policy();
  const Window& runs = analysis.environments.runs;
  std::set<std::uint32_t> hot;
  Column always(gauge.functions.size());
  Column lately(gauge.functions.size());
  for (std::uint32_t id = 0; id < gauge.functions.size(); ++id) {
    bool is_large = false;
    for (const std::size_t run : runs) {
      if (const double value = gauge.functions[id].values[run]; value > 0) {
        always[id] += value;
        lately[id] += run >= analysis.environments.first_recent ? value : 0;
        is_large |= policy.min_impact > 0 && value >= policy.min_impact * gauge.total[run];
      }
    }
    if (is_large) {
      hot.insert(id);
    }
  }
  for (const Column* costs : {&always, &lately}) {
    const auto members = working_set(*costs, policy.hot);
    hot.insert(members.begin(), members.end());
  }
  std::vector<const Track*> tracks;
  tracks.reserve(hot.size());
  for (const std::uint32_t id : hot) {
    tracks.push_back(&gauge.functions[id]);
  }
  return tracks;
}

/// Environments that take turns each see the same change; the first to see it stands for them.
std::vector<LevelChange> distinct_changes(std::vector<Step> steps) {
  std::vector<LevelChange> changes;
  for (Step& step : steps) {
    const LevelChange& change = step.change;
    const auto is_same = [&](const LevelChange& earlier) {
      const double size = change.after / change.before - 1;
      const double earlier_size = earlier.after / earlier.before - 1;
      return size * earlier_size > 0 && std::abs(size) < 1.5 * std::abs(earlier_size) &&
             (earlier.status <= change.status || earlier.status == TrendStatus::old);
    };
    const auto overlapping = std::ranges::upper_bound(changes, change.previous, {}, &LevelChange::index);
    if (std::none_of(overlapping, changes.end(), is_same)) {
      changes.push_back(std::move(step.change));
    }
  }
  return changes;
}

/// Drops the runs that belong to another environment than `anchor`, or lie across a step from it.
void narrow(Window& runs, std::size_t anchor, const Environments& environments, std::span<const Step> steps) {
  std::erase_if(runs, [&](std::size_t run) {
    const auto divides = [&](const Step& step) {
      return environments.of[step.change.index] == environments.of[anchor] &&
             (run < step.change.index) != (anchor < step.change.index);
    };
    return run != anchor &&
           (environments.of[run] != environments.of[anchor] || std::ranges::any_of(steps, divides));
  });
}

TrendSeries series_of(const Analysis& analysis, std::span<const double> values, std::vector<Step> steps) {
  const Gauge& gauge = *analysis.gauge;
  const auto& environment_of = analysis.environments.of;
  Step span = since_pinned(analysis);
  if (!span.after.empty()) {
    const std::size_t newest = span.after.back();
    const auto alike = std::ranges::find(span.before, environment_of[newest],
                                         [&](std::size_t run) { return environment_of[run]; });
    narrow(span.before, alike == span.before.end() ? span.before.front() : *alike, analysis.environments,
           steps);
    narrow(span.after, newest, analysis.environments, steps);
  }
  const double total = level_in(gauge.total, span.before);
  return {.event = gauge.event,
          .unit = gauge.unit,
          .exact = analysis.is_exact(),
          .pinned_level = level_in(values, span.before),
          .newest_level = level_in(values, span.after),
          .impact = total == 0 ? 0 : span.growth_of(values) / std::abs(total),
          .change_points = distinct_changes(std::move(steps))};
}

TrendStatus worst_status(const TrendSeries& series) {
  TrendStatus worst = TrendStatus::minor;
  for (const LevelChange& change : series.change_points) {
    worst = std::min(worst, change.status);
  }
  return worst;
}

}  // namespace

std::vector<TrendSeries> analyse_gauge(const Analysis& analysis) {
  const Gauge& gauge = *analysis.gauge;
  GaugeSteps steps = gauge_steps(analysis, hot_tracks(analysis));
  auto creep = total_creep(analysis, steps.total);
  TrendSeries total = series_of(analysis, gauge.total, std::move(steps.total));
  total.name = gauge.name;
  total.values = gauge.total;
  total.creep = std::move(creep);
  std::ranges::move(environment_changes(analysis), std::back_inserter(total.change_points));
  std::ranges::stable_sort(total.change_points, {}, &LevelChange::index);

  std::vector<const Track*> tracks;
  for (const Track& track : gauge.functions) {
    if (steps.functions.contains(&track)) {
      tracks.push_back(&track);
    }
  }
  for (const Track& track : steps.costless) {
    tracks.push_back(&track);
  }
  std::vector<TrendSeries> functions(tracks.size());
  std::vector<std::tuple<TrendStatus, double, double, std::size_t>> ranks(tracks.size());
  parallel_for(tracks.size(), [&](std::size_t i) {
    const Track& track = *tracks[i];
    TrendSeries& series = functions[i];
    series = series_of(analysis, track.values, std::move(steps.functions.at(&track)));
    series.name = demangle(track.symbol);
    series.is_function = true;
    series.file = track.file;
    std::ranges::transform(track.former_symbols, std::back_inserter(series.former_names), demangle);
    ranks[i] = {worst_status(series), -std::abs(series.impact), -series.newest_level, i};
  });
  std::ranges::sort(ranks);

  std::vector<TrendSeries> all{std::move(total)};
  for (const auto& rank : ranks) {
    const std::size_t i = std::get<3>(rank);
    if (all.size() <= charted_functions) {
      functions[i].values = tracks[i]->values;
    }
    all.push_back(std::move(functions[i]));
  }
  return all;
}

}  // namespace profgate::history
