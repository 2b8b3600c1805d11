// Measures slow growth since the pinned run, across changes of machine and compiler.
#include <algorithm>
#include <cmath>

#include "history/trend/analysis.hpp"
#include "profgate/stats/change_points.hpp"
#include "profgate/stats/distributions.hpp"
#include "profgate/util/lists.hpp"

namespace profgate::history {
namespace {

using Runs = std::span<const std::size_t>;

/// The runs whose median is a noisy series' level.
constexpr std::size_t level_runs = 7;
constexpr std::size_t least_level_runs = 3;

std::size_t level_width(const Analysis& analysis) { return analysis.is_exact() ? 1 : level_runs; }

Runs from_run(Runs runs, std::size_t run) { return {std::ranges::lower_bound(runs, run), runs.end()}; }
Runs before_run(Runs runs, std::size_t run) { return {runs.begin(), std::ranges::lower_bound(runs, run)}; }

/// For each run, the factor that puts `values` on the scale of the first environment. It is set where an
/// environment comes in, by the levels on both sides.
std::vector<double> common_scale(const Analysis& analysis, std::vector<double> values) {
  const Environments& environments = analysis.environments;
  const std::size_t width = level_width(analysis);
  std::vector<double> factors(environments.groups.size(), 1);
  std::vector<double> scale(values.size(), 1);
  for (std::size_t place = 0; place < environments.runs.size(); ++place) {
    const std::size_t run = environments.runs[place];
    const std::size_t group = environments.of[run];
    if (std::ranges::binary_search(environments.arrivals, place)) {
      const double old_level = level_in(values, last_items(before_run(environments.runs, run), width));
      const double new_level =
          level_in(values, first_items(from_run(environments.groups[group], run), width));
      factors[group] = old_level > 0 && new_level > 0 ? old_level / new_level : 1;
    }
    scale[run] = factors[group];
    values[run] *= scale[run];
  }
  return scale;
}

std::vector<double> scaled(std::vector<double> values, std::span<const double> scale) {
  std::ranges::transform(values, scale, values.begin(), std::multiplies<>());
  return values;
}

/// Steps that are judged on their own, and their reverts, are no part of creep.
std::vector<const Step*> steps_apart(const Analysis& analysis, std::span<const Step> steps) {
  std::vector<const Step*> apart;
  for (const Step& step : steps) {
    const auto [low, high] = std::minmax(step.change.before, step.change.after);
    const Breach breach = analysis.rules.total_breach(analysis.rules.policy().trend.step, low, high);
    if (low > 0 && !step.unproven &&
        (breach.status == TrendStatus::fail || step.change.status == TrendStatus::accepted)) {
      apart.push_back(&step);
    }
  }
  return apart;
}

/// The total as if the steps `apart`, and the changes of line weights in any of `steps`, had not happened.
std::vector<double> without_steps(const Analysis& analysis, std::span<const Step> steps,
                                  std::span<const Step* const> apart) {
  const Gauge& gauge = *analysis.gauge;
  std::vector<double> ratios(gauge.total.size(), 1);
  for (const Step& step : steps) {
    if (const double recorded = step.change.after + step.from_weights;
        step.from_weights != 0 && recorded > 0) {
      ratios[step.change.index] = step.change.after / recorded;
    }
  }
  for (const Step* step : apart) {
    ratios[step->change.index] *= step->change.before / step->change.after;
  }
  std::vector<double> values = gauge.total;
  for (const Window& runs : analysis.environments.groups) {
    double factor = 1;
    for (const std::size_t run : runs) {
      factor *= ratios[run];
      values[run] *= factor;
    }
  }
  return scaled(values, common_scale(analysis, values));
}

/// The share of the `whole` total's newest level that is left without small changes of line weights, which
/// add up although none is worth a comparison. One comparison of each environment's ends finds them all.
double share_without_weights(const Analysis& analysis, std::span<const double> whole) {
  double share = 1;
  for (const Window& group : analysis.environments.groups) {
    const Runs runs = from_run(group, analysis.pinned);
    if (runs.size() > 1 && whole[runs.back()] > 0) {
      const Ruling& ruling = analysis.referee->compare({runs.front()}, {runs.back()});
      if (const double left = ruling.ratio * whole[runs.front()] / whole[runs.back()];
          ruling.refusal.empty() && left < 1 - least_listed_share) {
        share = std::min(share, left);
      }
    }
  }
  return share;
}

/// The standard error of a difference of two levels. A median of 7 has 0.65 of one value's; twice that allows
/// for correlated noise. Each change of environment adds the error of its factor.
double level_error(const Analysis& analysis, std::span<const double> values, const Step& span) {
  const Environments& environments = analysis.environments;
  const auto joints = std::ranges::count_if(environments.arrivals, [&](std::size_t place) {
    return environments.runs[place] > span.change.previous;
  });
  return 1.3 * noise_level(values_in(values, environments.runs)) *
         std::sqrt(static_cast<double>((1 + joints) * static_cast<std::ptrdiff_t>(level_width(analysis))) /
                   static_cast<double>(span.after.size()));
}

/// Creep is new while it has just crossed its limit, or is still climbing above its earlier peak.
bool is_new_creep(const Analysis& analysis, std::span<const double> values, const Step& span, double error,
                  TrendStatus status) {
  const double start = level_in(values, span.before);
  const double now = level_in(values, span.after);
  const Runs earlier = before_run(from_run(analysis.environments.runs, span.change.previous),
                                  analysis.environments.first_recent);
  double peak = start;
  for (std::size_t end = span.after.size(); end <= earlier.size(); ++end) {
    peak = std::max(peak, level_in(values, last_items(earlier.first(end), span.after.size())));
  }
  constexpr double least_climb = 0.005;
  return analysis.rules.total_breach(analysis.rules.policy().trend.creep, start, peak).status > status ||
         now - peak > std::max(least_climb * start, error);
}

void judge_creep(const Analysis& analysis, std::span<const double> values, Step& span) {
  LevelChange& creep = span.change;
  const double error = level_error(analysis, values, span);
  const double growth = level_in(values, span.after) - level_in(values, span.before);
  const double tail = error > 0 ? normal_tail(std::abs(growth) / error) : 0;
  creep.confidence = 1 - std::min(1.0, 2 * tail * static_cast<double>(analysis.totals));
  const Breach breach =
      analysis.rules.total_breach(analysis.rules.policy().trend.creep, creep.before, creep.after);
  if (breach.status == TrendStatus::minor || *creep.confidence < 1 - analysis.significance) {
    return;
  }
  creep.status = breach.status;
  creep.limit = breach.limit;
  const double newest = std::max(creep.after, level_in(analysis.gauge->total, span.after));
  if (const Waiver* waiver = analysis.rules.find_waiver(creep.before, newest)) {
    creep.status = TrendStatus::accepted;
    creep.note = waiver->reason;
  } else if (!is_new_creep(analysis, values, span, error, breach.status)) {
    creep.status = TrendStatus::old;
    creep.note = "it has stopped growing";
  } else if (breach.status == TrendStatus::fail && !analysis.pinned_by_user) {
    creep.status = TrendStatus::warn;
    creep.note = "creep fails only against a pinned run: set `trend.since` in the rules, or pass `--since`";
  } else if (breach.status == TrendStatus::fail) {
    creep.waiver = analysis.rules.waiver_entry(creep.before, newest);
  }
}

}  // namespace

std::vector<LevelChange> environment_changes(const Analysis& analysis) {
  const Environments& environments = analysis.environments;
  const std::size_t width = level_width(analysis);
  std::vector<LevelChange> changes;
  for (const std::size_t place : environments.arrivals) {
    const std::size_t previous = environments.runs[place - 1];
    const std::size_t run = environments.runs[place];
    const auto& total = analysis.gauge->total;
    changes.push_back(
        {.previous = previous,
         .index = run,
         .before = level_in(
             total, last_items(before_run(environments.groups[environments.of[previous]], run), width)),
         .after =
             level_in(total, first_items(from_run(environments.groups[environments.of[run]], run), width)),
         .status = TrendStatus::environment,
         .note = describe_change(analysis.labels[previous], analysis.labels[run])});
  }
  return changes;
}

Step since_pinned(const Analysis& analysis) {
  const Runs runs = from_run(analysis.environments.runs, analysis.pinned);
  const std::size_t width = std::clamp<std::size_t>(runs.size() / 2, 1, level_width(analysis));
  const Runs first = first_items(runs, width);
  const Runs last = last_items(runs, width);
  return {.before = {first.begin(), first.end()}, .after = {last.begin(), last.end()}};
}

std::optional<LevelChange> total_creep(const Analysis& analysis, std::span<const Step> steps) {
  Step span = since_pinned(analysis);
  if (span.before == span.after || span.after.size() < std::min(least_level_runs, level_width(analysis))) {
    return std::nullopt;
  }
  const Gauge& gauge = *analysis.gauge;
  const auto apart = steps_apart(analysis, steps);
  const auto slow = without_steps(analysis, steps, apart);
  const auto scale = common_scale(analysis, gauge.total);
  const auto whole = without_steps(analysis, steps, {});
  if (level_in(slow, span.before) <= 0 || level_in(whole, span.before) <= 0) {
    return std::nullopt;
  }
  const double share = gauge.is_weighed_by_lines() ? share_without_weights(analysis, whole) : 1;
  // Slow growth that a large improvement has paid for is no regression.
  const double slow_ratio = share * level_in(slow, span.after) / level_in(slow, span.before);
  const double ratio =
      std::min(slow_ratio, std::max(1.0, share * level_in(whole, span.after) / level_in(whole, span.before)));
  const double before = level_in(gauge.total, span.before);
  span.change = {
      .previous = span.before.front(), .index = span.after.back(), .before = before, .after = before * ratio};
  judge_creep(analysis, slow, span);
  if (span.change.status != TrendStatus::minor) {
    span.change.contributors = find_contributors(gauge, span, [&](const Track& track) {
      const auto values = scaled(track.values, scale);
      double growth = span.growth_of(values);
      for (const Step& step : steps) {
        if (step.change.index > span.before[span.before.size() / 2] &&
            (step.from_weights != 0 || std::ranges::binary_search(apart, &step))) {
          growth -= step.growth_of(values);
        }
      }
      return growth / scale[span.change.previous];
    });
  }
  return span.change;
}

}  // namespace profgate::history
