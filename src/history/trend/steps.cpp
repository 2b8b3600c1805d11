// Finds the steps of a series, and decides which of them are regressions.
#include <algorithm>
#include <cmath>

#include "history/trend/analysis.hpp"
#include "profgate/stats/change_points.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/parallel.hpp"

namespace profgate::history {
namespace {

/// The runs on each side of a noisy step that show which functions moved.
constexpr std::size_t step_reach = 15;

Window slice(const Window& runs, std::size_t begin, std::size_t end) {
  return {runs.begin() + static_cast<std::ptrdiff_t>(begin), runs.begin() + static_cast<std::ptrdiff_t>(end)};
}

/// Counts that repeat need no detector: as for `compare`, every change is real.
std::vector<ChangePoint> every_change(std::span<const double> values) {
  std::vector<ChangePoint> points;
  for (std::size_t i = 1, previous = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) {
      if (!std::isnan(values[previous]) && values[i] != values[previous]) {
        points.push_back({.index = i, .previous = previous, .before = values[previous], .after = values[i]});
      }
      previous = i;
    }
  }
  return points;
}

/// `tested` series share the error rate.
std::vector<Step> find_steps(const Analysis& analysis, std::span<const double> series, const Window& runs,
                             double significance, std::size_t tested) {
  std::vector<double> values(runs.size());
  std::ranges::transform(runs, values.begin(), [&](std::size_t run) { return series[run]; });
  ChangePointOptions options{.significance = significance};
  if (analysis.gauge->kind != GaugeKind::column) {
    options.repeatability = analysis.is_exact() ? Repeatability::exact : Repeatability::noisy;
  }
  const auto points =
      analysis.environments.counts_repeat ? every_change(values) : find_change_points(values, options);
  std::vector<Step> steps;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const ChangePoint& point = points[i];
    if (std::abs(point.after - point.before) <
        least_listed_share * analysis.gauge->total[runs[point.previous]]) {
      continue;
    }
    const std::size_t reach = analysis.is_exact() && point.p_value == 0 ? 1 : step_reach;
    const std::size_t begin =
        std::max(point.previous + 1, (i == 0 ? 0 : points[i - 1].index) + reach) - reach;
    const std::size_t end =
        std::min(point.index + reach, i + 1 < points.size() ? points[i + 1].index : runs.size());
    steps.push_back({.change = {.previous = runs[point.previous],
                                .index = runs[point.index],
                                .before = point.before,
                                .after = point.after,
                                .confidence = 1 - std::min(1.0, point.p_value * static_cast<double>(tested))},
                     .before = slice(runs, begin, point.previous + 1),
                     .after = slice(runs, point.index, end)});
  }
  return steps;
}

bool is_proven(const Analysis& analysis, const LevelChange& change) {
  return change.confidence >= 1 - analysis.significance;
}

using BreachOf = std::function<Breach(double before, double after)>;

BreachOf total_limits(const Analysis& analysis) {
  return [&analysis](double before, double after) {
    return analysis.rules.total_breach(analysis.rules.policy().trend.step, before, after);
  };
}

void hold_to_limits(const Analysis& analysis, LevelChange& change, const BreachOf& breach_of) {
  if (change.after < change.before) {
    const bool is_large = breach_of(change.after, change.before).status != TrendStatus::minor;
    change.status = is_large && is_proven(analysis, change) ? TrendStatus::improved : TrendStatus::minor;
    return;
  }
  const Breach breach = breach_of(change.before, change.after);
  change.status = breach.status;
  change.limit = breach.limit;
  doubt_if_unproven(analysis, change);
}

/// Looks among the steps after the first for one that takes it back.
void find_revert(const Analysis& analysis, std::span<Step> steps, const BreachOf& breach_of) {
  const LevelChange& change = steps.front().change;
  if (change.status > TrendStatus::warn) {
    return;
  }
  const TrendStatus status = breach_of(change.before, change.after).status;
  double from_weights = steps.front().from_weights;
  for (const Step& later : steps.subspan(1)) {
    if (analysis.environments.of[later.change.index] != analysis.environments.of[change.index]) {
      continue;
    }
    const double level = later.change.after - from_weights;
    if (level < (change.before + change.after) / 2 && breach_of(change.before, level).status > status) {
      steps.front().undone_at = later.change.index;
      return;
    }
    from_weights += later.from_weights;
  }
}

void sort_steps(std::vector<Step>& steps) {
  std::ranges::stable_sort(steps, {}, [](const Step& step) { return step.change.index; });
}

void conclude(const Analysis& analysis, const Track* track, std::vector<Step>& steps) {
  for (Step& step : steps) {
    LevelChange& change = step.change;
    if (change.status <= TrendStatus::warn && step.undone_at) {
      change.status = TrendStatus::reverted;
    } else if (change.status <= TrendStatus::warn && change.index < analysis.environments.first_recent) {
      const bool is_routine = analysis.is_exact() && change.status == TrendStatus::warn;
      change.status = is_routine ? TrendStatus::minor : TrendStatus::old;
    } else if (change.status == TrendStatus::fail && change.finding && track != nullptr) {
      change.waiver = analysis.rules.waiver_entry(*change.finding);
    } else if (change.status == TrendStatus::fail && track == nullptr) {
      change.waiver = analysis.rules.waiver_entry(change.before, change.after);
    }
  }
}

std::vector<Step> total_steps(const Analysis& analysis) {
  const Gauge& gauge = *analysis.gauge;
  std::vector<Step> steps;
  for (const Window& runs : analysis.environments.groups) {
    for (Step& step : find_steps(analysis, gauge.total, runs, analysis.significance, analysis.totals)) {
      LevelChange& change = step.change;
      hold_total_to_limits(analysis, change);
      const Waiver* waiver = analysis.rules.find_waiver(change.before, change.after);
      if (waiver && change.status <= TrendStatus::warn && !analysis.environments.counts_repeat) {
        change.status = TrendStatus::accepted;
        change.note = waiver->reason;
      }
      change.contributors =
          find_contributors(gauge, step, [&](const Track& track) { return step.growth_of(track.values); });
      steps.push_back(std::move(step));
    }
  }
  return steps;
}

/// For one of `tested` functions.
std::vector<Step> function_steps(const Analysis& analysis, const Track& track, std::size_t tested) {
  const Gauge& gauge = *analysis.gauge;
  tested *= analysis.totals;
  std::vector<Step> steps;
  for (const Window& runs : analysis.environments.groups) {
    const auto values = values_in(track.values, runs);
    if (!values.empty() && std::ranges::max(values) - std::ranges::min(values) >=
                               least_listed_share * std::ranges::min(values_in(gauge.total, runs))) {
      std::ranges::move(find_steps(analysis, track.values, runs,
                                   analysis.significance / static_cast<double>(tested), tested),
                        std::back_inserter(steps));
    }
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const double total = level_in(gauge.total, steps[i].before);
    const BreachOf breach_of = [&](double before, double after) {
      return analysis.rules.function_breach(before, after, total);
    };
    hold_to_limits(analysis, steps[i].change, breach_of);
    find_revert(analysis, std::span(steps).subspan(i), breach_of);
  }
  return steps;
}

}  // namespace

std::vector<Contributor> find_contributors(const Gauge& gauge, const Step& step,
                                           const std::function<double(const Track&)>& growth_of) {
  constexpr double least_part = 0.05;
  const double whole = step.change.after - step.change.before;
  std::vector<std::pair<double, const Track*>> parts;
  for (const Track& track : gauge.functions) {
    if (const double part = whole == 0 ? 0 : growth_of(track) / whole; part >= least_part) {
      parts.emplace_back(part, &track);
    }
  }
  std::ranges::stable_sort(parts, std::greater{}, [](const auto& part) { return part.first; });
  keep_first(parts, most_contributors);
  std::vector<Contributor> contributors;
  for (const auto& [part, track] : parts) {
    const double before = level_in(track->values, step.before);
    contributors.push_back({.function = demangle(track->symbol),
                            .before = before,
                            .after = before + part * whole,
                            .impact = step.change.before == 0 ? 0 : part * whole / step.change.before});
  }
  return contributors;
}

void hold_total_to_limits(const Analysis& analysis, LevelChange& change) {
  hold_to_limits(analysis, change, total_limits(analysis));
}

void doubt_if_unproven(const Analysis& analysis, LevelChange& change) {
  if (change.status <= TrendStatus::warn && !is_proven(analysis, change)) {
    change.status = TrendStatus::warn;
    change.note = "not proven: among this many series, it could be chance";
  }
}

GaugeSteps gauge_steps(const Analysis& analysis, std::span<const Track* const> hot) {
  GaugeSteps steps{.total = total_steps(analysis)};
  for (const Track* track : hot) {
    steps.functions.try_emplace(track);
  }
  parallel_for(hot.size(), [&](std::size_t i) {
    steps.functions.at(hot[i]) = function_steps(analysis, *hot[i], hot.size());
  });
  if (analysis.referee->has_runs()) {
    apply_rulings(analysis, steps);
  }
  sort_steps(steps.total);
  for (std::size_t i = 0; i < steps.total.size(); ++i) {
    find_revert(analysis, std::span(steps.total).subspan(i), total_limits(analysis));
  }
  conclude(analysis, nullptr, steps.total);
  for (auto& [track, own] : steps.functions) {
    sort_steps(own);
    conclude(analysis, track, own);
  }
  return steps;
}

}  // namespace profgate::history
