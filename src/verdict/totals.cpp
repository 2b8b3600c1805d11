#include "verdict/totals.hpp"

#include <algorithm>

#include "profgate/stats/constants.hpp"

namespace profgate {
namespace judging {
namespace {

double usual_bound(const JudgedTotal& total) {
  return constants::growth_to_rule_out * total.figure.change.base;
}

/// The growth that the failing limit allows, if there is one.
double allowed_growth(const JudgedTotal& total) {
  return total.limit ? Breach{Status::fail, *total.limit}.threshold(total.figure) - total.figure.change.base
                     : usual_bound(total);
}

/// The growth that must be ruled out for a pass.
double passing_bound(const JudgedTotal& total) { return std::max(usual_bound(total), allowed_growth(total)); }

void assure(const Context& context, JudgedTotal& total) {
  const Change change = total.as_built();
  const bool is_time = total.rule == RuleKind::total_time;
  const double margin = context.test.margin(change);
  if (is_time && context.sides.machines() == Machines::different && context.policy.confidence) {
    total.assurance = Assurance::other_cpu;
  } else if (change.base <= 0) {
    total.assurance = Assurance::unmeasured;
  } else if (margin == 0) {
    total.assurance = Assurance::exact;
  } else if (is_time && context.options.time_required && !context.sides.has_pairs()) {
    total.assurance = Assurance::too_few_runs;
  } else {
    // A baseline that was disturbed looks like an improvement, and would hide a regression. So without pairs,
    // only a fall beyond a machine's usual drift counts towards a pass.
    const bool may_be_drift = is_time && change.growth() < 0 && !context.sides.has_pairs();
    total.assurance = Assurance::bounded;
    total.hidden =
        margin + (may_be_drift
                      ? std::min(0.0, change.candidate * constants::slowest_quiet_machine - change.base)
                      : change.growth());
  }
  const bool suffices = total.assurance == Assurance::exact ||
                        (total.assurance == Assurance::bounded && total.hidden <= passing_bound(total));
  total.verdict = suffices ? Verdict::pass : Verdict::inconclusive;
}

/// `total` has its rule, profile, figure and what is accepted of it.
TotalOutcome judge_total(const Context& context, JudgedTotal total, const Limits& limits) {
  total.layout_spread = !total.profile && context.sides.is_benchmark() ? constants::layout_spread : 0;
  total.interval = context.test.interval(total.figure);
  total.limit = fits(limits.fail, total.figure.unit) ? limits.fail : std::nullopt;
  if (total.rule == RuleKind::total || total.rule == RuleKind::total_time) {
    assure(context, total);
  }
  const MeasuredChange rest = total.figure.without(total.accepted);
  const auto breach = context.test.assess(rest, limits);
  const bool is_unmeasured = rest.change.base <= 0 && !total.interval && total.rule != RuleKind::side_event;
  if (!breach || (is_unmeasured && !breach->is_ceiling)) {
    return {std::move(total), std::nullopt};
  }
  Decision decision = context.decide({.rule = total.rule,
                                      .profile = total.profile,
                                      .figure = total.figure,
                                      .accepted = total.accepted,
                                      .waiver = context.waivers.for_total(total.figure)},
                                     breach);
  if (decision.status == Status::accepted) {
    total.verdict = Verdict::pass;
    total.accepted = total.figure.change.growth();
    total.hidden = context.test.margin(rest.change);
  } else if (decision.status != Status::warn) {
    total.verdict = decision.status == Status::fail ? Verdict::fail : Verdict::inconclusive;
  }
  return {std::move(total), std::move(decision)};
}

TotalOutcome judge_elapsed_time(const Context& context, const Change& elapsed, const TotalOutcome& cpu_time) {
  const Change& cpu = cpu_time.total.figure.change;
  const auto as_elapsed = [&](double cpu_growth) {
    // In one thread the seconds simply add; in several, elapsed time takes the same share.
    return std::max(0.0, cpu_growth * (cpu.base > elapsed.base ? elapsed.base / cpu.base : 1));
  };
  const MeasuredChange figure = whole_figure("elapsed_time", "seconds", elapsed);
  const Limits& limits = context.policy.elapsed_time;
  TotalOutcome outcome = judge_total(
      context,
      {.rule = RuleKind::elapsed_time, .figure = figure, .accepted = as_elapsed(cpu_time.total.accepted)},
      limits);
  if (outcome.decision && as_elapsed(cpu.growth()) < elapsed.growth() / 2) {
    outcome.decision->reason = outcome.total.reason = Reason::waits_more;
  }
  return outcome;
}

}  // namespace

std::vector<TotalOutcome> judge_profile_totals(const Context& context, const ComparedProfile& profile,
                                               std::size_t index, const AcceptedGrowth& accepted) {
  const Policy& policy = context.policy;
  std::vector<TotalOutcome> outcomes;
  const auto add = [&](RuleKind rule, const Attribution& of, const Limits& limits) {
    outcomes.push_back(judge_total(context,
                                   {.rule = rule,
                                    .profile = index,
                                    .figure = profile.total_figure(of),
                                    .accepted = accepted.of_total(of)},
                                   limits));
  };
  const bool is_time = profile.comparison().is_sampled();
  add(is_time ? RuleKind::total_time : RuleKind::total, profile.main(),
      is_time ? policy.total_time : policy.total);
  const auto add_side_event = [&](std::string_view event, const Limits& limits) {
    if (const Attribution* of = profile.attribution(std::string(event));
        of != nullptr && of != &profile.main()) {
      add(RuleKind::side_event, *of, limits);
    }
  };
  for (std::size_t i = 0; i < side_event_names.size(); ++i) {
    add_side_event(side_event_names.at(i), policy.side_events.at(i));
  }
  add_side_event(startup_event_name, {});
  return outcomes;
}

std::vector<TotalOutcome> judge_process_totals(const Context& context, double accepted_share) {
  const auto cpu = context.sides.cpu_time();
  if (!cpu) {
    return {};
  }
  std::vector outcomes{judge_total(context,
                                   {.rule = RuleKind::total_time,
                                    .figure = whole_figure("cpu_time", "seconds", *cpu),
                                    .accepted = accepted_share * cpu->base},
                                   context.policy.total_time)};
  if (const auto elapsed = context.sides.elapsed_time()) {
    outcomes.push_back(judge_elapsed_time(context, *elapsed, outcomes.front()));
  }
  if (const auto memory = context.sides.peak_memory()) {
    outcomes.push_back(judge_total(
        context, {.rule = RuleKind::peak_memory, .figure = whole_figure("peak_memory", "bytes", *memory)},
        context.policy.peak_memory));
  }
  return outcomes;
}

bool is_proven_faster(const Context& context) {
  const auto fell = [&](const std::optional<Change>& time) {
    return time && context.test.exceeds(time->reversed(), 1 + constants::least_speed_up);
  };
  return context.sides.has_pairs() && (fell(context.sides.cpu_time()) || fell(context.sides.elapsed_time()));
}

Decision too_thin(const Context& context, const JudgedTotal& total) {
  Change unchanged = total.as_built();
  unchanged.candidate = unchanged.base;
  unchanged.drift = {};
  return {.status = Status::inconclusive,
          .rule = total.rule,
          .reason = Reason::too_thin,
          .profile = total.profile,
          .figure = total.figure,
          .interval = total.interval,
          .breach = total.limit ? std::optional(Breach{Status::inconclusive, *total.limit}) : std::nullopt,
          .runs_needed = total.assurance == Assurance::bounded
                             ? context.test.runs_needed(unchanged, passing_bound(total))
                             : 0};
}

}  // namespace judging

bool rules_out_limit(const JudgedTotal& time) {
  return time.verdict == Verdict::pass && time.hidden <= judging::allowed_growth(time);
}

}  // namespace profgate
