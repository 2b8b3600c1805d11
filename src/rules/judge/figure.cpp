#include "rules/judge/figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/util/figures.hpp"

namespace profgate::judging {
namespace {

/// Threads that race in mcount were seen to lose 30% to 55% of their calls.
constexpr double lost_calls_spread = 0.25;

Change calls_change(const Comparison& comparison, PairId id, const BeforeAfter& means, bool every_caller) {
  const auto per_run = [](const Side& side, FunctionId function) {
    Column calls(side.runs());
    for (std::size_t run = 0; run < calls.size() && function != no_function; ++run) {
      calls[run] = static_cast<double>(std::max<std::int64_t>(side.profile().runs[run].calls[function], 0));
    }
    return calls;
  };
  const NoiseModel noise = comparison.calls_are_exact() ? NoiseModel() : NoiseModel(0, lost_calls_spread);
  Change change = noise.change({per_run(comparison.base(), comparison.pair(id).base),
                                per_run(comparison.candidate(), comparison.pair(id).candidate)});
  if (!every_caller) {
    change.base = means.base;
    change.candidate = means.candidate;
  }
  return change;
}

/// The calls and inclusive cost that are due to some callers; none if no such caller is known.
std::optional<CallerChange> due_to(const Study& study, const Comparison& comparison, PairId id,
                                   const NamePattern& callers) {
  std::optional<CallerChange> all;
  for (const CallerChange& entry : comparison.callers(id)) {
    if (!study.is_named(entry.caller, callers)) {
      continue;
    }
    if (!all) {
      all = entry;
      continue;
    }
    all->cost += entry.cost;
    if (all->calls && entry.calls) {
      *all->calls += *entry.calls;
    }
  }
  return all;
}

std::optional<BeforeAfter> inclusive_cost(const Comparison& comparison, PairId id) {
  const auto on = [](const Side& side, FunctionId function) {
    return function == no_function ? 0 : side.per_run(side.inclusive().functions[function]);
  };
  if (comparison.base().inclusive().functions.empty() ||
      comparison.candidate().inclusive().functions.empty()) {
    return std::nullopt;
  }
  return BeforeAfter{on(comparison.base(), comparison.pair(id).base),
                     on(comparison.candidate(), comparison.pair(id).candidate)};
}

/// A library function that a rule names is judged on the cost that is otherwise charged to its callers.
Change own_cost(const Analysis& analysis, PairId id) {
  const Comparison& comparison = analysis.comparison();
  if (!comparison.has_edge_costs() || !comparison.is_library(id)) {
    return analysis.change({&id, 1});
  }
  Change change = comparison.recorded_change(id);
  change.drift = analysis.drift().apart_from({});
  return change;
}

double quotient(double a, double b) { return b > 0 ? a / b : 0; }

}  // namespace

Figure Figure::without(double accepted) const {
  Figure rest = *this;
  rest.change.candidate -= accepted;
  rest.change.unproven = std::max(0.0, change.unproven - accepted);  // It may be the same growth.
  rest.extra_cost -= accepted;
  return rest;
}

Figure cost_figure(const Analysis& analysis, const Change& change, Measure measure) {
  const Comparison& comparison = analysis.comparison();
  return {.measure = measure,
          .event = comparison.metric().name,
          .unit = comparison.metric().unit,
          .change = change,
          .program = comparison.total(),
          .extra_cost = change.growth()};
}

std::optional<Figure> function_figure(const Study& study, const Analysis& analysis, PairId id,
                                      Measure measure, const NamePattern& callers) {
  const Comparison& comparison = analysis.comparison();
  Figure figure = cost_figure(analysis, own_cost(analysis, id), measure);
  auto calls = comparison.calls(id);
  auto inclusive =
      measure == Measure::total || !callers.empty() ? inclusive_cost(comparison, id) : std::nullopt;
  if (!callers.empty()) {
    const auto part = due_to(study, comparison, id, callers);
    if (!part || !inclusive) {
      return std::nullopt;
    }
    figure.change.base *= quotient(part->cost.base, inclusive->base);
    figure.change.candidate *= quotient(part->cost.candidate, inclusive->candidate);
    figure.extra_cost = figure.change.growth();
    calls = part->calls;
    inclusive = part->cost;
  }
  const Change self = figure.change;
  if ((measure == Measure::total && !inclusive) ||
      (measure != Measure::total && measure != Measure::calls && !comparison.metric().has_self)) {
    return std::nullopt;
  }
  switch (measure) {
    case Measure::self:
      break;
    case Measure::total:
      figure.change = comparison.change(*inclusive);
      figure.change.drift = self.drift;
      figure.extra_cost = inclusive->growth();
      break;
    case Measure::calls:
      if (!calls) {
        return std::nullopt;
      }
      figure.change = calls_change(comparison, id, *calls, callers.empty());
      figure.unit = "count";
      figure.extra_cost = calls->base > 0 ? self.base * calls->growth() / calls->base : self.growth();
      break;
    case Measure::per_call:
      if (!calls || calls->candidate <= 0) {
        return std::nullopt;
      }
      figure.divisor = {calls->base > 0 ? calls->base : calls->candidate, calls->candidate};
      figure.extra_cost = figure.value().growth() * calls->candidate;
      break;
    case Measure::share:
      if (figure.program.base <= 0 || figure.program.candidate <= 0) {
        return std::nullopt;
      }
      figure.divisor = figure.program;
      figure.change.drift = {};
      figure.unit = "share";
      break;
  }
  return figure;
}

bool fits(const std::optional<Limit>& limit, std::string_view unit) { return limit && limit->fits(unit); }

LimitTest::LimitTest(const Scope& scope)
    : allow_for_noise_(scope.policy.confidence.has_value()),
      interleaved_(scope.is_interleaved()),
      has_counts_(scope.has_counts()),
      error_rate_(
          std::clamp((1 - scope.policy.confidence.value_or(0)) * scope.options.error_share, 1e-12, 0.5)) {}

Change LimitTest::as_tested(Change change) const {
  change.grain = allow_for_noise_ ? change.grain : 0;
  return change;
}

double LimitTest::threshold(const Figure& figure, const Breach& breach) {
  const bool relative = breach.limit.unit == Limit::Unit::fraction;
  if (breach.is_ceiling) {
    return breach.limit.value * (relative ? figure.program.candidate : figure.divisor.candidate);
  }
  const double base = figure.value().base;
  return (base + breach.limit.value * (relative ? base : 1)) * figure.divisor.candidate;
}

double LimitTest::p_value(const Figure& figure, const Breach& breach) const {
  const Change change = as_tested(figure.change);
  if (breach.is_ceiling) {
    return change.p_above(threshold(figure, breach));
  }
  const double scale = figure.divisor.candidate / figure.divisor.base;
  return breach.limit.unit == Limit::Unit::fraction
             ? change.p_growth_beyond((1 + breach.limit.value) * scale)
             : change.p_growth_beyond(scale, breach.limit.value * figure.divisor.candidate);
}

std::optional<Breach> LimitTest::assess(const Figure& figure, const Limits& limits, double min_impact,
                                        double error_share) const {
  auto breach = assess_growth(figure, limits, min_impact, error_share);
  if (breach && breach->status == Status::fail && !breach->is_ceiling && allow_for_noise_ &&
      figure.change.unproven > 0) {
    const auto proven =
        assess_growth(figure.without(figure.change.unproven), limits, min_impact, error_share);
    breach->status = proven && proven->status == Status::fail ? Status::fail : Status::inconclusive;
  }
  return breach;
}

std::optional<Breach> LimitTest::assess_growth(const Figure& figure, const Limits& limits, double min_impact,
                                               double error_share) const {
  // "Looks worse" needs far less evidence than a failure, but enough that noise rarely says so.
  constexpr double suspicion_factor = 10;
  constexpr double weakest_suspicion = 0.025;
  const bool matters = min_impact <= 0 || figure.extra_cost >= min_impact * figure.program.base * (1 - 1e-9);
  std::vector<Breach> options;
  if (fits(limits.max, figure.unit)) {
    options.push_back({Status::fail, *limits.max, true});
  }
  if (matters && fits(limits.fail, figure.unit)) {
    options.push_back({Status::fail, *limits.fail});
  }
  const auto proven = [&](const Breach& breach) {
    return p_value(figure, breach) < error_rate_ * error_share;
  };
  if (const auto failed = std::ranges::find_if(options, proven); failed != options.end()) {
    return *failed;
  }
  Change plain = as_tested(figure.change);
  plain.drift.factor = 1;
  const double p_grown = plain.p_growth_beyond(figure.divisor.candidate / figure.divisor.base);
  for (const Breach& breach : options) {
    if (!plain.is_exact() && figure.change.candidate > threshold(figure, breach) &&
        (breach.is_ceiling ||
         p_grown < std::min(weakest_suspicion, suspicion_factor * error_rate_ * error_share))) {
      return Breach{Status::inconclusive, breach.limit, breach.is_ceiling};
    }
  }
  if (matters && fits(limits.warn, figure.unit) && proven({Status::warn, *limits.warn})) {
    return Breach{Status::warn, *limits.warn};
  }
  return std::nullopt;
}

bool LimitTest::has_grown(const Change& change, double error_share) const {
  return as_tested(change).p_growth_beyond(1) < error_rate_ * error_share;
}

double LimitTest::margin(const Change& change) const { return as_tested(change).margin(error_rate_); }

std::optional<Interval> LimitTest::interval(const Figure& figure) const {
  const double reach = margin(figure.change) / figure.divisor.candidate;
  const BeforeAfter value = figure.value();
  if (reach == 0) {
    return std::nullopt;
  }
  return Interval{std::max(value.growth() - reach, -value.base), value.growth() + reach};
}

std::string LimitTest::advice(const Change& change, double gap, double error_share) const {
  constexpr int most_runs = 1000;
  const std::string_view as_they_stand = "`--confidence none` gates on the figures as they stand";
  if (change.unproven > 0) {
    return fmt::format(
        "the growth is in more branches, not more loops, and the optimiser may merge those; a build "
        "without `--coverage`, measured by callgrind, can tell; {}",
        as_they_stand);
  }
  if (interleaved_) {
    return fmt::format("allow a longer `--budget`, or use a longer workload; {}", as_they_stand);
  }
  Change more = change;
  more.bias_variance += change.drift.variance;
  gap -= change.base * (change.drift.factor - 1);
  // A third more than the bare minimum, or the longer recording would succeed only half of the time.
  for (int runs = static_cast<int>(std::min(change.base_runs, change.candidate_runs)) + 1; runs <= most_runs;
       runs += 1 + runs / 5) {
    more.base_runs = more.candidate_runs = runs;
    more.degrees = std::max(change.degrees, 2.0 * (runs - 1));
    if (more.margin(std::max(error_rate_ * error_share, 1e-12)) * 4 / 3 <= gap) {
      return fmt::format("record about {} a side, or let `profgate run` measure until it is clear; {}",
                         count_of(runs, "run"), as_they_stand);
    }
  }
  return fmt::format("more runs alone may not settle this: {}interleave the sides with `profgate run`; {}",
                     has_counts_ ? "" : "use exact counts (gcov, callgrind), or ", as_they_stand);
}

}  // namespace profgate::judging
