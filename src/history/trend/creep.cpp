// Measures slow growth since the pinned run, across changes of machine and compiler.
#include <algorithm>
#include <cmath>

#include "history/trend/analysis.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/stats/distributions.hpp"
#include "profgate/util/lists.hpp"

namespace profgate::history {
namespace {

/// The total with the ratios of `steps` divided out, on the scale of the first environment. The scale of
/// another is set where it comes in, by the levels on both sides.
std::vector<double> without_steps(const QuantityContext& context, std::span<const Shift> steps) {
  const Environments& environments = context.environments;
  std::vector<double> values = context.quantity.total;
  for (const Shift& step : steps) {
    const std::size_t first = step.after.front();
    for (const std::size_t run : from_run(environments.groups[environments.of[first]], first)) {
      values[run] *= step.levels.base / step.levels.candidate;
    }
  }
  for (const std::size_t place : environments.arrivals) {
    const std::size_t first = environments.runs[place];
    const Runs own = from_run(environments.groups[environments.of[first]], first);
    const double old_level =
        level_in(values, last_items(before_run(environments.runs, first), context.level_width()));
    const double new_level = level_in(values, first_items(own, context.level_width()));
    for (const std::size_t run : own) {
      values[run] *= old_level > 0 && new_level > 0 ? old_level / new_level : 1;
    }
  }
  return values;
}

/// The standard error of the difference of the two levels. Each change of environment adds that of its scale.
double level_error(const QuantityContext& context, std::span<const double> values, const Shift& span) {
  const Environments& environments = context.environments;
  const auto joints = std::ranges::count_if(environments.arrivals, [&](std::size_t place) {
    return environments.runs[place] > span.before.front();
  });
  return environments.counts_repeat
             ? 0
             : constants::level_difference_error * noise_level(values_in(values, environments.runs)) *
                   std::sqrt(static_cast<double>(1 + joints) * static_cast<double>(context.level_width()) /
                             static_cast<double>(span.after.size()));
}

/// The highest level before the recent runs.
double earlier_peak(const QuantityContext& context, std::span<const double> values, const Shift& span) {
  const Runs earlier =
      before_run(from_run(context.environments.runs, span.before.front()), context.environments.first_recent);
  double peak = level_in(values, span.before);
  for (std::size_t end = span.after.size(); end <= earlier.size(); ++end) {
    peak = std::max(peak, level_in(values, last_items(earlier.first(end), span.after.size())));
  }
  return peak;
}

/// What comparing the ends of the longest-serving environment finds, less what the large steps between hold.
ComparedRuns::Total slow_causes(const QuantityContext& context, std::span<const Shift> steps,
                                std::size_t pinned) {
  const auto compare = [&](Runs before, Runs after) {
    const ComparedRuns* compared =
        context.judge.compare(context.quantity, {before.begin(), before.end()}, {after.begin(), after.end()});
    return compared && compared->total(context.quantity) ? *compared->total(context.quantity)
                                                         : ComparedRuns::Total();
  };
  const Runs runs =
      from_run(*std::ranges::max_element(context.environments.groups, {},
                                         [&](Runs group) { return from_run(group, pinned).size(); }),
               pinned);
  const std::size_t width = std::clamp<std::size_t>(runs.size() / 2, 1, context.level_width());
  ComparedRuns::Total whole = compare(first_items(runs, width), last_items(runs, width));
  for (const Shift& step : steps) {
    if (!std::ranges::binary_search(runs, step.before.back())) {
      continue;
    }
    const ComparedRuns::Total part = compare(step.before, step.after);
    whole.figure.change.unproven.layout -= part.figure.change.unproven.layout;
    for (const Contributor& cause : part.causes) {
      if (const auto same = std::ranges::find(whole.causes, cause.function, &Contributor::function);
          same != whole.causes.end()) {
        same->impact -= (cause.after - cause.before) / whole.figure.change.base;
      }
    }
  }
  return whole;
}

}  // namespace

Shift since_pinned(const QuantityContext& context) {
  const Runs runs = from_run(context.environments.runs, context.pin ? context.pin->run : 0);
  const std::size_t width = std::clamp<std::size_t>(runs.size() / 2, 1, context.level_width());
  const Runs first = first_items(runs, width);
  const Runs last = last_items(runs, width);
  return {.before = {first.begin(), first.end()}, .after = {last.begin(), last.end()}};
}

std::optional<LevelChange> judge_creep(const QuantityContext& context, std::span<const Shift> large_steps,
                                       BeforeAfter levels) {
  const Shift span = since_pinned(context);
  const auto slow = without_steps(context, large_steps);
  const auto whole = without_steps(context, {});
  const double start = level_in(slow, span.before);
  const double now = level_in(slow, span.after);
  if (span.before == span.after ||
      span.after.size() < std::min(constants::least_level_runs, context.level_width()) ||
      std::min({start, levels.base, level_in(whole, span.before)}) <= 0) {
    return std::nullopt;
  }
  // Slow growth that a large improvement has paid for is no regression.
  const double ratio =
      std::min(now / start, std::max(1.0, level_in(whole, span.after) / level_in(whole, span.before)));
  const double error = level_error(context, slow, span);
  const double chance = error > 0 ? std::min(1.0, 2 * normal_tail(std::abs(now - start) / error) *
                                                      static_cast<double>(context.totals))
                                  : 0;
  LevelChange creep{.previous = span.before.front(),
                    .index = span.after.back(),
                    .before = levels.base,
                    .after = levels.candidate,
                    .set_apart = levels.candidate - levels.base * ratio,
                    .confidence = 1 - chance,
                    .may_be_chance = chance > context.significance};
  const auto judge_ratio = [&](double grown, double layout) {
    MeasuredChange figure = figure_of(context.quantity, {levels.base, levels.base * grown});
    figure.change.unproven.layout = layout;
    return context.judge.levels().creep(context.quantity.rule, figure, levels.candidate);
  };
  const auto counted = judge_ratio(ratio, 0);
  if (creep.may_be_chance || !counted) {
    return creep;
  }

  const ComparedRuns::Total found = slow_causes(context, large_steps, creep.previous);
  const Decision decision =
      judge_ratio(ratio, std::max(0.0, found.figure.change.unproven.layout)).value_or(*counted);
  const TrendStatus status = context.judge.status_of(decision);
  // Creep is new while it has just crossed its limit, or is still climbing above its earlier peak.
  const double peak = earlier_peak(context, slow, span);
  const auto at_peak = judge_ratio(peak / start, 0);
  const bool is_new = !at_peak || at_peak->breach->status > counted->breach->status ||
                      now - peak > std::max(constants::least_climb * start, error);
  if (status == TrendStatus::accepted || is_new) {
    creep.status = status == TrendStatus::fail && !context.pin ? TrendStatus::warn : status;
  } else {
    creep.status = TrendStatus::old;
  }
  creep.finding = context.judge.keep(decision);
  creep.contributors = main_causes(found.causes, ratio - 1);
  if (creep.status == TrendStatus::fail) {
    creep.waiver = context.judge.waiver_for(decision, "");
  }
  return creep;
}

}  // namespace profgate::history
