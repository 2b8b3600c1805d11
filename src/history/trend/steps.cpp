// Finds the steps of a series, and decides which of them are regressions.
#include <algorithm>
#include <cmath>

#include "history/trend/analysis.hpp"
#include "profgate/stats/change_points.hpp"
#include "profgate/symbols/name.hpp"

namespace profgate::history {
namespace {

/// Smaller steps are not listed, as exact counts move a little with almost every commit.
constexpr double least_listed_share = 0.0005;
/// The runs on each side of a noisy step that show which functions moved.
constexpr std::size_t step_reach = 15;

Window slice(const Window& runs, std::size_t begin, std::size_t end) {
  return {runs.begin() + static_cast<std::ptrdiff_t>(begin), runs.begin() + static_cast<std::ptrdiff_t>(end)};
}

struct FoundStep : Step {
  double p_value = 0;
  double lowest_later = HUGE_VAL;  ///< The lowest level that a later step leads to.
};

std::vector<FoundStep> find_steps(const Analysis& analysis, std::span<const double> series,
                                  const Window& runs, double significance) {
  std::vector<double> values(runs.size());
  std::ranges::transform(runs, values.begin(), [&](std::size_t run) { return series[run]; });
  ChangePointOptions options{.significance = significance};
  if (analysis.gauge->kind != GaugeKind::column) {
    options.repeatability = analysis.is_exact() ? Repeatability::exact : Repeatability::noisy;
  }
  const auto points = find_change_points(values, options);
  std::vector<FoundStep> steps;
  double lowest_later = HUGE_VAL;
  for (std::size_t i = points.size(); i-- > 0; lowest_later = std::min(lowest_later, points[i].after)) {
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
    const LevelChange change{.previous = runs[point.previous],
                             .index = runs[point.index],
                             .before = point.before,
                             .after = point.after};
    steps.push_back({{change, slice(runs, begin, point.previous + 1), slice(runs, point.index, end)},
                     point.p_value,
                     lowest_later});
  }
  return steps;
}

double reweighed_growth(const Analysis& analysis, const Step& step) {
  return analysis.gauge->reweighed.empty() ? 0 : std::max(0.0, step.growth_of(analysis.gauge->reweighed));
}

using BreachOf = std::function<Breach(double before, double after)>;

/// What a step comes to by its own levels, its age and the waivers. `tested` series share the error rate.
void judge_step(const Analysis& analysis, const Track* track, FoundStep& step, std::size_t tested,
                const BreachOf& breach_of) {
  LevelChange& change = step.change;
  const double p_value = std::min(1.0, step.p_value * static_cast<double>(tested));
  change.confidence = 1 - p_value;
  if (change.after < change.before) {
    const bool is_large = breach_of(change.after, change.before).status != TrendStatus::minor;
    change.status = is_large && p_value <= analysis.significance ? TrendStatus::improved : TrendStatus::minor;
    return;
  }
  const Breach breach = breach_of(change.before, change.after);
  if (breach.status == TrendStatus::minor) {
    return;
  }
  change.status = breach.status;
  change.limit = breach.limit;
  if (const Waiver* waiver = analysis.rules.find_waiver(track, change.before, change.after)) {
    change.status = TrendStatus::accepted;
    change.note = waiver->reason;
  } else if (step.lowest_later < (change.before + change.after) / 2 &&
             breach_of(change.before, step.lowest_later).status > breach.status) {
    change.status = TrendStatus::reverted;
  } else if (p_value > analysis.significance) {
    change.status = TrendStatus::warn;
    change.note = "not proven: among this many series, it could be chance";
  }
}

/// Lowers the status of a total's step whose growth is accepted function by function, or is no real cost.
void excuse_total(const Analysis& analysis, Step& step, const BreachOf& breach_of) {
  LevelChange& change = step.change;
  double after = change.after;
  for (const Track& track : analysis.gauge->functions) {
    const double from = level_in(track.values, step.before);
    const double to = level_in(track.values, step.after);
    after -= analysis.rules.find_waiver(&track, from, to) ? to - from : 0;
  }
  if (breach_of(change.before, after).status > change.status) {
    change.status = TrendStatus::accepted;
    change.note = "the growth of its functions is accepted";
  } else if (breach_of(change.before, after - reweighed_growth(analysis, step)).status > change.status) {
    change.status = TrendStatus::warn;
    change.note = "the same blocks ran as often, and only span more lines; reformatting does that";
  }
}

/// A function's growth counts only as far as the whole program's does.
bool is_offset(const Analysis& analysis, const Step& step) {
  const auto& total = analysis.gauge->total;
  const double net = step.growth_of(total) - reweighed_growth(analysis, step);
  if (net <= 0 || net < analysis.rules.policy().min_impact * level_in(total, step.before)) {
    return true;
  }
  const double noise = noise_level(
      values_in(total, analysis.environments.groups[analysis.environments.of[step.change.index]]));
  return !analysis.is_exact() && net < (step.change.after - step.change.before) / 2 && net < 3 * noise;
}

std::vector<Step> conclude(const Analysis& analysis, const Track* track, std::vector<Step> steps) {
  for (Step& step : steps) {
    LevelChange& change = step.change;
    if (change.status <= TrendStatus::warn && change.index < analysis.environments.first_recent) {
      const bool is_routine = analysis.is_exact() && change.status == TrendStatus::warn;
      change.status = is_routine ? TrendStatus::minor : TrendStatus::old;
    }
    if (change.status == TrendStatus::fail) {
      change.waiver = analysis.rules.waiver_entry(track, change.before, change.after);
    }
  }
  std::ranges::sort(steps, {}, [](const Step& step) { return step.change.index; });
  return steps;
}

}  // namespace

std::vector<Contributor> find_contributors(const Gauge& gauge, const Step& step,
                                           const std::function<double(const Track&)>& growth_of) {
  constexpr std::size_t most = 5;
  constexpr double least_part = 0.05;
  const double whole = step.change.after - step.change.before;
  std::vector<std::pair<double, const Track*>> parts;
  for (const Track& track : gauge.functions) {
    if (const double part = whole == 0 ? 0 : growth_of(track) / whole; part >= least_part) {
      parts.emplace_back(part, &track);
    }
  }
  std::ranges::stable_sort(parts, std::greater{}, [](const auto& part) { return part.first; });
  parts.resize(std::min(parts.size(), most));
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

std::vector<Step> total_steps(const Analysis& analysis) {
  const Gauge& gauge = *analysis.gauge;
  const BreachOf breach_of = [&](double before, double after) {
    return analysis.rules.total_breach(analysis.rules.policy().trend.step, before, after);
  };
  std::vector<Step> steps;
  for (const Window& runs : analysis.environments.groups) {
    for (FoundStep& step : find_steps(analysis, gauge.total, runs, analysis.significance)) {
      judge_step(analysis, nullptr, step, analysis.totals, breach_of);
      if (step.change.status <= TrendStatus::warn) {
        excuse_total(analysis, step, breach_of);
      }
      step.change.contributors =
          find_contributors(gauge, step, [&](const Track& track) { return step.growth_of(track.values); });
      steps.push_back(std::move(step));
    }
  }
  return conclude(analysis, nullptr, std::move(steps));
}

std::vector<Step> function_steps(const Analysis& analysis, const Track& track, std::size_t tested) {
  const Gauge& gauge = *analysis.gauge;
  tested *= analysis.totals;
  std::vector<Step> steps;
  for (const Window& runs : analysis.environments.groups) {
    const auto values = values_in(track.values, runs);
    if (values.empty() || std::ranges::max(values) - std::ranges::min(values) <
                              least_listed_share * std::ranges::min(values_in(gauge.total, runs))) {
      continue;
    }
    for (FoundStep& step :
         find_steps(analysis, track.values, runs, analysis.significance / static_cast<double>(tested))) {
      const double total = level_in(gauge.total, step.before);
      judge_step(analysis, &track, step, tested, [&](double before, double after) {
        return analysis.rules.function_breach(before, after, total);
      });
      if (step.change.status <= TrendStatus::warn && is_offset(analysis, step)) {
        step.change.status = TrendStatus::moved;
        step.change.note = "the program as a whole does no more work";
      }
      steps.push_back(std::move(step));
    }
  }
  return conclude(analysis, &track, std::move(steps));
}

}  // namespace profgate::history
