// The figures of a compared profile that limits apply to.
#include <algorithm>

#include "profgate/stats/constants.hpp"
#include "profgate/verdict/compared_profile.hpp"

namespace profgate {
namespace {

/// With the noise of all the function's calls, and the figures `means`.
Change calls_change(const Comparison& comparison, PairId id, const BeforeAfter& means) {
  const auto per_run = [](const Side& side, FunctionId function) {
    Column calls(side.runs());
    for (std::size_t run = 0; run < calls.size() && function != no_function; ++run) {
      calls[run] =
          side.per_iteration(std::max(static_cast<double>(side.profile().runs[run].calls[function]), 0.0));
    }
    return calls;
  };
  if (comparison.calls_are_estimated(id)) {
    return NoiseModel(0, constants::lost_calls_spread).change(means.base, 1, means.candidate, 1);
  }
  const NoiseModel noise =
      comparison.calls_are_exact() ? NoiseModel() : NoiseModel(0, constants::lost_calls_spread);
  Change change = noise.change({per_run(comparison.base(), comparison.pair(id).base),
                                per_run(comparison.candidate(), comparison.pair(id).candidate)});
  change.base = means.base;
  change.candidate = means.candidate;
  return change;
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
Change own_cost(const Attribution& attribution, PairId id) {
  const Comparison& comparison = attribution.comparison();
  if (!comparison.has_edge_costs() || !comparison.is_library(id)) {
    return attribution.change({&id, 1});
  }
  Change change = comparison.recorded_change(id);
  change.drift = attribution.drift().apart_from({});
  return change;
}

double quotient(double a, double b) { return b > 0 ? a / b : 0; }

}  // namespace

MeasuredChange ComparedProfile::cost_figure(const Attribution& of, const Change& change,
                                            Measure measure) const {
  const Metric& metric = of.comparison().metric();
  return {.measure = measure,
          .event = metric.name,
          .is_main_event = metric.name == event_,
          .unit = metric.unit,
          .kind = metric.kind,
          .change = change,
          .program = of.comparison().total(),
          .extra_cost = change.growth()};
}

MeasuredChange ComparedProfile::total_figure(const Attribution& of) const {
  return cost_figure(of, of.total(), Measure::total);
}

MeasuredChange ComparedProfile::cause_figure(const Attribution& of, const Cause& cause) const {
  const bool alone =
      cause.members.size() == 1 && cause.lead == cause.culprit && of.comparison().metric().has_self;
  return cost_figure(of, cause.change, alone ? Measure::self : Measure::total);
}

std::optional<CallChange> ComparedProfile::due_to(const Comparison& compared, PairId id,
                                                  const NamePattern& callers) const {
  const auto is_chosen = [&](std::string_view symbol) { return callers.matches(NameForms(symbol)); };
  std::optional<CallChange> all;
  for (const CallChange& entry : compared.callers(id)) {
    if (std::ranges::none_of(symbols_of(entry.caller), is_chosen)) {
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

std::optional<MeasuredChange> ComparedProfile::function_figure(const Attribution& of, PairId id,
                                                               Measure measure,
                                                               const NamePattern& callers) const {
  const Comparison& compared = of.comparison();
  MeasuredChange figure = cost_figure(of, own_cost(of, id), measure);
  auto calls = compared.calls(id);
  auto inclusive =
      measure == Measure::total || !callers.empty() ? inclusive_cost(compared, id) : std::nullopt;
  if (!callers.empty()) {
    const auto part = due_to(compared, id, callers);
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
      (measure != Measure::total && measure != Measure::calls && !compared.metric().has_self)) {
    return std::nullopt;
  }
  switch (measure) {
    case Measure::self:
      break;
    case Measure::total:
      figure.change = compared.change(*inclusive);
      figure.change.drift = self.drift;
      figure.extra_cost = inclusive->growth();
      break;
    case Measure::calls:
      if (!calls) {
        return std::nullopt;
      }
      figure.change = calls_change(compared, id, *calls);
      figure.unit = "count";
      figure.kind = compared.calls_are_exact() && !compared.calls_are_estimated(id) ? MetricKind::exact
                                                                                    : MetricKind::sampled;
      figure.extra_cost = calls->base > 0 ? self.base * calls->growth() / calls->base : self.growth();
      break;
    case Measure::per_call:
      if (!calls || calls->candidate <= 0 || compared.calls_are_estimated(id)) {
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

}  // namespace profgate
