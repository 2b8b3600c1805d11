#include "profgate/verdict/open_questions.hpp"

#include <algorithm>

#include "profgate/stats/constants.hpp"

namespace profgate {
namespace {

/// The standard error that more runs would shrink, as a fraction.
double run_noise(const JudgedTotal& total) {
  const Change change = total.as_built();
  return change.base > 0 ? change.margin(constants::plausible_tail) / change.base : 0;
}

/// The growth beyond what is accepted, as a fraction, moved by `errors` standard errors. What layout could
/// explain is never proven, so it counts against the move.
double plausible_growth(const JudgedTotal& total, double errors) {
  const Change change = total.as_built();
  return change.base > 0 ? change.growth() / change.base + errors * (run_noise(total) - total.layout_spread)
                         : 0;
}

bool is_timed_enough(const WorkloadJudgement& workload) {
  return workload.sides.is_benchmark() && workload.sides.has_pairs() &&
         std::ranges::all_of(workload.totals, [](const JudgedTotal& total) {
           return total.profile || run_noise(total) < constants::settled_spread;
         });
}

bool may_break_limit(const JudgedTotal& total) {
  return total.limit && total.reason != Reason::program_faster &&
         total.figure.change.base * (1 + plausible_growth(total, 1)) >
             Breach{Status::fail, *total.limit}.threshold(total.figure);
}

bool is_count(const Decision& decision) {
  return decision.figure && decision.figure->kind == MetricKind::exact;
}

void ask_about_failure(const WorkloadJudgement& workload, OpenQuestions& open) {
  bool is_final = false;
  bool time_fails = false;
  bool is_named = false;
  bool is_counted = false;
  bool is_timed = false;
  double worst = 0;
  for (const Decision& decision : workload.decisions) {
    if (decision.status != Status::fail) {
      continue;
    }
    const Change& change = decision.figure->change;
    const bool is_time = decision.figure->unit == "seconds";
    const bool has_few_samples = decision.profile && !is_count(decision) &&
                                 change.base_runs < static_cast<double>(constants::least_sampled_pairs);
    open.repeat_counts = open.repeat_counts || (!is_time && change.base_runs < 2);
    is_final = is_final || !yields_to_speed(decision);
    time_fails = time_fails || decision.rule == RuleKind::total_time || has_few_samples;
    is_named = is_named || decision.by_settings || (decision.function != no_pair && !has_few_samples);
    is_counted = is_counted || !is_time;
    is_timed = is_timed || is_time;
    worst = std::max(worst, decision.figure->impact());
  }
  for (const RuleKind rule : {RuleKind::total_time, RuleKind::elapsed_time}) {
    if (const JudgedTotal* time = workload.process_total(rule)) {
      open.time = open.time || (!is_final && plausible_growth(*time, -1) < -constants::least_speed_up);
      open.headline = open.headline || (time->verdict != Verdict::fail && may_break_limit(*time) &&
                                        plausible_growth(*time, -1) > constants::far_worse * worst);
    }
  }
  // The report shows failing time, and offers a waiver for it, so its noise must be known.
  open.time = open.time || (is_timed && !workload.sides.has_pairs());
  open.culprit = time_fails && !is_named && !is_counted;
}

void ask_about_doubt(const Decision& decision, OpenQuestions& open) {
  const Doubt doubt = decision.breach ? decision.breach->doubt : Doubt::none;
  const bool is_noise = doubt == Doubt::noise || decision.reason == Reason::too_thin;
  open.counts = open.counts || (is_noise && is_count(decision));
  open.time = open.time || (doubt != Doubt::none && !(is_noise && is_count(decision)));
  // New branches carry counters of their own in this build, so its instructions would only accuse them again.
  open.instructions = open.instructions || doubt == Doubt::source_layout ||
                      decision.reason == Reason::built_differently ||
                      (doubt == Doubt::noise && !is_count(decision) && decision.function != no_pair);
}

void ask_about_the_rest(const WorkloadJudgement& workload, OpenQuestions& open) {
  bool has_new_branches = false;
  for (const Decision& decision : workload.decisions) {
    if (decision.status == Status::inconclusive) {
      ask_about_doubt(decision, open);
      has_new_branches =
          has_new_branches || (decision.figure && decision.figure->change.unproven.branches > 0);
    }
  }
  open.instructions = open.instructions && !has_new_branches;
  const bool counts_suffice = workload.sides.is_benchmark() && !workload.profiles.empty();
  for (const JudgedTotal& total : workload.totals) {
    if (total.figure.kind == MetricKind::exact) {
      open.counts = open.counts || (total.interval && may_break_limit(total));
    } else if (!total.profile && total.rule == RuleKind::total_time && total.limit) {
      open.time = open.time || !workload.sides.has_pairs() ||
                  (counts_suffice ? may_break_limit(total)
                                  : total.reason != Reason::program_faster && !rules_out_limit(total));
    } else if (!total.profile) {
      open.time = open.time || may_break_limit(total);
    }
  }
}

}  // namespace

OpenQuestions open_questions(const WorkloadJudgement& workload) {
  OpenQuestions open;
  if (workload.has(Reason::broken_workload)) {
    return open;
  }
  (workload.verdict == Verdict::fail ? ask_about_failure : ask_about_the_rest)(workload, open);
  if (is_timed_enough(workload)) {
    open.time = open.headline = false;
  }
  return open;
}

}  // namespace profgate
