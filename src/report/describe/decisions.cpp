// A finding for each decision.
#include <fmt/core.h>

#include <algorithm>

#include "profgate/stats/constants.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/common/workload_names.hpp"
#include "report/describe/change_words.hpp"
#include "report/describe/describers.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

std::string rule_name(const Policy& policy, const Decision& decision) {
  switch (decision.rule) {
    case RuleKind::functions:
      return "functions";
    case RuleKind::chosen:
      return policy.rules[decision.rule_index].name;
    case RuleKind::total:
      return "total";
    case RuleKind::total_time:
      return "total_time";
    case RuleKind::elapsed_time:
      return "elapsed_time";
    case RuleKind::peak_memory:
      return "peak_memory";
    case RuleKind::side_event:
      return decision.figure->event;
    case RuleKind::accept:
      return "accept";
    case RuleKind::data:
      break;
  }
  return "data";
}

Location location_of(const RulePosition& position) {
  return {position.file, static_cast<std::uint32_t>(position.line)};
}

/// The decision's reason, if it is about what happened.
std::string reason_as_cause(const Decision& decision) {
  switch (decision.reason) {
    case Reason::waits_more:
      return "the program waits more, as for a sleep, a lock or input and output: CPU time does not account "
             "for it";
    case Reason::broken_workload:
    case Reason::lost_work:
      return fmt::format("the candidate has only {} of the baseline's {}{}, so its run may have broken",
                         format_share(decision.figure->change.candidate / decision.figure->change.base),
                         event_words(decision.figure->event),
                         decision.reason == Reason::lost_work ? "" : " and printed something else");
    case Reason::cut_short:
      return "a report is cut to its first rows, so the functions below them are unknown";
    case Reason::built_differently:
      return "the sides were compiled with other settings, and an instrumented build hides what that does";
    case Reason::other_program:
      return "the sides share few functions and little cost, so they may not be the same program and "
             "workload";
    default:
      return decision.accepted > 0 && decision.function == no_pair && decision.status != Status::accepted
                 ? format_change(decision.figure->change.base,
                                 decision.figure->change.candidate - decision.accepted) +
                       " without the growth that is accepted"
                 : "";
  }
}

/// The decision's reason, if it is why a broken limit does not fail.
std::string reason_as_excuse(const Decision& decision) {
  switch (decision.reason) {
    case Reason::program_faster:
      return "this does not fail, because interleaved runs prove that the program as a whole is faster";
    case Reason::measured_harmless:
      return "this does not fail: more source lines ran, but measuring the program shows no such growth";
    case Reason::only_reformatted:
      return "this does not fail: the diff only reformats the source, which changes how many lines are "
             "counted";
    default:
      return {};
  }
}

void add_blame(Finding& finding, const Decision& decision, const Blame& blame) {
  constexpr std::size_t first_kept = 4;
  constexpr std::size_t last_kept = 12;
  finding.function = demangle(blame.culprit.symbol);
  finding.base_function =
      is_same_name(blame.base_symbol, blame.culprit.symbol) ? "" : demangle(blame.base_symbol);
  finding.location = blame.location;
  const bool in_callees = !decision.cause && decision.figure->measure == Measure::total &&
                          blame.culprit.cost.growth() < decision.figure->extra_cost / 2;
  finding.cause = in_callees ? "most of the growth is in the functions that it calls" : what_changed(blame);
  for (std::size_t i = 0; i < blame.path.size(); ++i) {
    if (i < first_kept || i + last_kept >= blame.path.size()) {
      finding.path.push_back(demangle(blame.path[i]));
    } else if (i == first_kept) {
      finding.path.emplace_back("...");
    }
  }
  finding.lines = blame.lines;
  finding.suspect = blame.suspect;
  finding.other_edits = blame.other_edits;
  if (decision.figure->measure == Measure::total) {
    constexpr std::size_t most_summed = 10;
    std::ranges::transform(first_items(blame.summed, most_summed), std::back_inserter(finding.summed),
                           demangle);
    finding.summed_count = static_cast<std::uint32_t>(blame.summed.size());
  }
  if (decision.figure->kind == MetricKind::exact &&
      (decision.rule == RuleKind::total_time || decision.rule == RuleKind::elapsed_time)) {
    // The limit and the share are the time's, which the total shows.
    finding.cause =
        fmt::format("{}, and it has {} {}, which may account for that",
                    decision.reason == Reason::waits_more ? "the program waits more" : "time grew",
                    from_to(decision.figure->value(), finding.unit), event_words(finding.event));
    finding.limit.clear();
    finding.impact.reset();
  }
}

void add_waiver(Finding& finding, const Waiver& waiver, const WaiverUse& use) {
  const std::string place = as_code(fmt::format("{}:{}", waiver.position.file, waiver.position.line));
  if (use.state == WaiverState::holds) {
    finding.rule_location = location_of(waiver.position);
    finding.advice =
        fmt::format("{} (accepted {} to {}{})", waiver.reason, waiver.accepts_fall ? "down" : "up",
                    format_amount(waiver.up_to, use.figure.unit),
                    waiver.expires.empty() ? "" : ", until " + waiver.expires);
  } else if (use.state == WaiverState::other_baseline && finding.status == Status::fail) {
    finding.advice = fmt::format("the waiver at {} is for a baseline of {}, so it does not apply", place,
                                 format_amount(waiver.from, use.figure.unit));
  } else if (use.state == WaiverState::lacks_reason) {
    finding.advice = fmt::format("the waiver at {} applies once you put your own reason in it", place);
  }
}

/// The cause, and the advice.
std::pair<std::string, std::string> why_idle(const FunctionRule& rule, RuleFate fate) {
  const std::string subject = "the rule " + as_code(rule.name);
  if (fate == RuleFate::matched_nothing) {
    return {subject + " matches no function",
            std::string(rule.workload.empty() ? "check its `match` and `file`"
                                              : "check its `match`, `file` and `workload`") +
                "; the function may have been renamed or inlined"};
  }
  if (fate == RuleFate::wrong_unit) {
    return {subject + " judged nothing: its limit is in a unit that these profiles do not measure",
            "a limit in seconds needs a sampled profile, and a bare number a counted one; a percentage fits "
            "both"};
  }
  const bool needs_graph = rule.measure == Measure::total || !rule.caller.empty();
  return {fmt::format("{} judged nothing: these profiles have no {} for it{}", subject,
                      as_code(name_of(rule.measure)), rule.caller.empty() ? "" : " from that caller"),
          needs_graph
              ? "check its `event` and `caller`; `total` and `caller` need a call graph, which gcov lacks"
              : "check its `event` and `metric`; `profgate show` lists what a profile measures"};
}

std::string_view noun_of(const WorkloadJudgement* workload) {
  return workload == nullptr ? noun_for({}) : noun_for({workload->sides.candidate().provenance.harness});
}

std::string how_to_settle(const Decision& decision, const WorkloadJudgement* workload) {
  const Doubt doubt = decision.breach ? decision.breach->doubt : Doubt::none;
  const bool interleaved = workload != nullptr && workload->sides.machines() == Machines::interleaved;
  if (doubt == Doubt::other_libc && workload != nullptr && !workload->sides.libc_difference()) {
    return "the verdict turns on the dynamic loader's start-up, which grows with the environment's "
           "variables; give the program more work, or use `profgate run`, which gives both sides one "
           "environment";
  }
  if (doubt == Doubt::other_libc) {
    return "the sides ran other variants of libc's routines, as on another machine, and the verdict turns on "
           "what those cost; record both sides on one machine, as `profgate run` does";
  }
  if (doubt == Doubt::new_branches) {
    return "the growth is in more branches, not more loops, and the optimiser may merge those; to find out, "
           "give `profgate run` a build without `--coverage`";
  }
  if (doubt == Doubt::source_layout) {
    return fmt::format(
        "the number of source lines along the same branches changed, and gcov cannot tell reformatting from "
        "straight-line code; {}",
        interleaved ? "allow a longer `--budget`" : "`profgate run` settles it by measuring");
  }
  if (interleaved) {
    return workload->sides.is_benchmark()
               ? "allow a longer `--budget`"
               : fmt::format("allow a longer `--budget`, or use a longer {}", noun_of(workload));
  }
  if (doubt == Doubt::machine_speed) {
    return "the sides were recorded apart, and a slower or busier machine could explain this; `profgate run` "
           "interleaves them, which cancels that";
  }
  if (decision.runs_needed > 0) {
    return fmt::format("record about {} a side, or let `profgate run` measure until it is clear",
                       count_of(decision.runs_needed, "run"));
  }
  return fmt::format(
      "more runs alone may not settle this: measure a longer {} on one machine with `profgate run`, "
      "which interleaves the sides and counts them exactly",
      noun_of(workload));
}

}  // namespace

std::string advice_on_doubt(const Decision& decision, const WorkloadJudgement* workload) {
  if (decision.status != Status::inconclusive) {
    return reason_as_excuse(decision);
  }
  if (decision.reason == Reason::built_differently) {
    return "give `profgate run` the release build, without `--coverage` or `-pg`";
  }
  if (decision.reason == Reason::lost_work) {
    return "check that it still does its whole job; a real speed-up needs nothing more, unless the rules "
           "fail "
           "`inconclusive`: then run `profgate accept`";
  }
  if (decision.rule == RuleKind::data) {
    return fmt::format("check that both sides ran the whole {}, and that their profiles are complete",
                       noun_of(workload));
  }
  return how_to_settle(decision, workload) + "; `--confidence none` gates on the figures as they stand";
}

Finding describe_decision(const Policy& policy, const Decision& decision, const Blame* blame) {
  Finding finding{.status = decision.status,
                  .rule = rule_name(policy, decision),
                  .cause = reason_as_cause(decision),
                  .advice = advice_on_doubt(decision, nullptr)};
  if (decision.rule == RuleKind::chosen) {
    finding.rule_location = location_of(policy.rules[decision.rule_index].position);
  }
  if (decision.breach) {
    finding.limit = decision.breach->text();
  }
  if (decision.figure && (decision.rule != RuleKind::data || decision.status == Status::accepted)) {
    const MeasuredChange& figure = *decision.figure;
    finding.metric = name_of(figure.measure);
    finding.event = figure.event;
    finding.unit = figure.unit;
    finding.base = figure.value().base;
    finding.candidate = figure.value().candidate;
    finding.interval = decision.interval;
    finding.few_runs =
        !decision.profile && decision.interval &&
        std::min(figure.change.base_runs, figure.change.candidate_runs) < constants::least_pairs;
    finding.impact = figure.program.base > 0 ? std::optional(figure.impact()) : std::nullopt;
  }
  if (blame != nullptr) {
    add_blame(finding, decision, *blame);
  }
  if (decision.waiver) {
    add_waiver(finding, policy.waivers[decision.waiver->waiver], *decision.waiver);
  }
  return finding;
}

std::vector<Finding> describe_idle_rules(const Judgement& judgement) {
  const Policy& policy = *judgement.policy;
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < policy.rules.size() && policy.unmatched_rule != Reaction::ignore;
       ++index) {
    const FunctionRule& rule = policy.rules[index];
    if (judgement.rule_fates[index] != RuleFate::applied) {
      auto [cause, advice] = why_idle(rule, judgement.rule_fates[index]);
      findings.push_back({.status = policy.unmatched_rule == Reaction::fail ? Status::fail : Status::warn,
                          .rule = rule.name,
                          .rule_location = location_of(rule.position),
                          .cause = std::move(cause),
                          .advice = std::move(advice)});
    }
  }
  return findings;
}

}  // namespace profgate::report
