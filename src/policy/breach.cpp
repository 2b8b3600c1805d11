#include "profgate/policy/breach.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "profgate/stats/constants.hpp"

namespace profgate {
namespace {

constexpr double least_error_rate = 1e-12;

bool is_failure(const std::optional<Breach>& breach) { return breach && breach->status == Status::fail; }

}  // namespace

MeasuredChange MeasuredChange::without(double accepted) const {
  MeasuredChange rest = *this;
  rest.change.candidate -= accepted;
  rest.extra_cost -= accepted;
  // What is accepted may be the very growth that is unproven.
  for (double* part :
       {&rest.change.unproven.branches, &rest.change.unproven.layout, &rest.change.unproven.libc}) {
    const double covered = std::max(0.0, std::min(*part, accepted));
    *part -= covered;
    accepted -= covered;
  }
  return rest;
}

MeasuredChange whole_figure(std::string event, std::string unit, const Change& change) {
  return {.measure = Measure::total,
          .event = std::move(event),
          .unit = std::move(unit),
          .change = change,
          .program = {change.base, change.candidate},
          .extra_cost = change.growth()};
}

double Breach::threshold(const MeasuredChange& figure) const {
  const bool relative = limit.unit == Limit::Unit::fraction;
  if (is_ceiling) {
    return limit.value * (relative ? figure.program.candidate : figure.divisor.candidate);
  }
  const double base = figure.value().base;
  return (base + std::max(limit.value * (relative ? std::abs(base) : 1), limit.least_growth)) *
         figure.divisor.candidate;
}

bool fits(const std::optional<Limit>& limit, std::string_view unit) { return limit && limit->fits(unit); }

LimitTest::LimitTest(std::optional<double> confidence, double error_share, std::size_t workloads)
    : allows_for_noise_(confidence.has_value()),
      error_rate_(std::clamp((1 - confidence.value_or(0)) * error_share, least_error_rate, 0.5)),
      alarm_rate_(error_rate_ / static_cast<double>(workloads)) {}

Change LimitTest::as_tested(Change change) const {
  change.grain = allows_for_noise_ ? change.grain : 0;
  return change;
}

bool LimitTest::is_proven(const MeasuredChange& figure, const Breach& breach, double share) const {
  Change change = as_tested(figure.change);
  const double threshold = breach.threshold(figure);
  if (breach.is_ceiling || change.is_exact()) {
    return change.p_above(threshold) < alarm_rate_ * share;
  }
  const double scale = figure.divisor.candidate / figure.divisor.base;
  // A bound on the machine is no estimate to add to the limit: the growth must be beyond each of them.
  if (change.drift.is_bound && !exceeds(change, scale, share)) {
    return false;
  }
  change.drift = change.drift.is_bound ? Drift{} : change.drift;
  const bool relative = breach.limit.unit == Limit::Unit::fraction;
  const double p = relative ? change.p_growth_beyond((1 + breach.limit.value) * scale)
                            : change.p_growth_beyond(scale, breach.limit.value * figure.divisor.candidate);
  return change.candidate > threshold && p < alarm_rate_ * share;
}

Doubt LimitTest::doubt_about(const MeasuredChange& figure, const Breach& breach, double share) const {
  const Change change = as_tested(figure.change);
  if (change.is_exact() || change.candidate <= breach.threshold(figure)) {
    return Doubt::none;
  }
  if (change.drift.factor > 1 && change.candidate - margin(change) > breach.threshold(figure)) {
    return Doubt::machine_speed;
  }
  // "Looks worse" takes enough evidence that noise rarely says so. Counts that vary seldom vary by that much.
  const double rate =
      std::min(constants::weakest_suspicion_p, constants::suspicion_factor * alarm_rate_ * share);
  const bool looks_worse = breach.is_ceiling || figure.kind == MetricKind::exact ||
                           change.p_growth_beyond(figure.divisor.candidate / figure.divisor.base) < rate;
  return looks_worse ? Doubt::noise : Doubt::none;
}

std::optional<Breach> LimitTest::assess_as_counted(const MeasuredChange& figure, const Limits& limits,
                                                   double min_impact, double share) const {
  const bool matters = min_impact <= 0 || figure.extra_cost >= min_impact * figure.program.base * (1 - 1e-9);
  std::vector<Breach> failures;
  if (fits(limits.max, figure.unit)) {
    failures.push_back({Status::fail, *limits.max, true});
  }
  if (matters && fits(limits.fail, figure.unit)) {
    failures.push_back({Status::fail, *limits.fail});
  }
  for (const Breach& breach : failures) {
    if (is_proven(figure, breach, share)) {
      return breach;
    }
  }
  for (const Breach& breach : failures) {
    if (const Doubt doubt = doubt_about(figure, breach, share); doubt != Doubt::none) {
      return Breach{Status::inconclusive, breach.limit, breach.is_ceiling, doubt};
    }
  }
  if (matters && fits(limits.warn, figure.unit) && is_proven(figure, {Status::warn, *limits.warn}, share)) {
    return Breach{Status::warn, *limits.warn};
  }
  return std::nullopt;
}

// The truth lies between the figure as counted and the figure without its unproven part, of either sign.
std::optional<Breach> LimitTest::assess(const MeasuredChange& figure, const Limits& limits, double min_impact,
                                        double share) const {
  auto counted = assess_as_counted(figure, limits, min_impact, share);
  const Unproven& unproven = figure.change.unproven;
  if (!allows_for_noise_ || unproven.sum() == 0 || (counted && counted->is_ceiling)) {
    return counted;
  }
  auto proven = assess_as_counted(figure.without(unproven.sum()), {.fail = limits.fail}, min_impact, share);
  if (is_failure(counted) == is_failure(proven)) {
    return counted;
  }
  const Doubt in_source = unproven.branches > 0 ? Doubt::new_branches : Doubt::source_layout;
  return Breach{Status::inconclusive, *limits.fail, false,
                unproven.libc != 0 ? Doubt::other_libc : in_source};
}

bool LimitTest::exceeds(const Change& change, double ratio, double share) const {
  return as_tested(change).p_growth_beyond(ratio) < error_rate_ * share;
}

double LimitTest::margin(const Change& change) const { return as_tested(change).margin(error_rate_); }

std::optional<Interval> LimitTest::interval(const MeasuredChange& figure) const {
  const double reach = margin(figure.change) / figure.divisor.candidate;
  const BeforeAfter value = figure.value();
  if (reach == 0) {
    return std::nullopt;
  }
  return Interval{std::max(value.growth() - reach, -value.base), value.growth() + reach};
}

int LimitTest::runs_needed(const Change& change, double gap, double share) const {
  constexpr int most_runs = 1000;
  Change more = change;
  more.bias_variance += change.drift.variance;
  gap -= change.base * (change.drift.factor - 1);
  for (int runs = static_cast<int>(std::min(change.base_runs, change.candidate_runs)) + 1; runs <= most_runs;
       runs += 1 + runs / 5) {
    more.base_runs = more.candidate_runs = runs;
    more.degrees = std::max(change.degrees, 2.0 * (runs - 1));
    // A third more than the bare minimum, or the longer recording would succeed only half of the time.
    if (more.margin(std::max(alarm_rate_ * share, least_error_rate)) * 4 / 3 <= gap) {
      return runs;
    }
  }
  return 0;
}

}  // namespace profgate
