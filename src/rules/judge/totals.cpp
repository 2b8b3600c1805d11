#include "rules/judge/totals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/util/figures.hpp"
#include "rules/judge/findings.hpp"

namespace profgate::judging {
namespace {

/// A noisy total passes once it rules out this much growth, or its limit if that is higher.
constexpr double growth_to_rule_out = 0.10;

/// Fewer interleaved runs say nothing about their own noise.
constexpr std::size_t least_pairs = 3;

struct TotalRule {
  std::string_view name;
  const Limits& limits;
  MetricKind kind;
  std::string evidence;  ///< "79 samples", "5 runs a side"
  bool is_time = false;
  bool can_decide = true;  ///< A pass may rest on it.
};

/// The growth that must be ruled out for a pass.
double passing_bound(const Scope& scope, const Figure& figure, const TotalRule& rule) {
  const double usual = growth_to_rule_out * figure.change.base;
  if (!fits(rule.limits.fail, figure.unit)) {
    return usual;
  }
  const double limit = LimitTest::threshold(figure, {Status::fail, *rule.limits.fail}) - figure.change.base;
  return scope.options.time_must_pass && rule.is_time ? limit : std::max(usual, limit);
}

/// A baseline that was disturbed, or ran on a slower machine, looks like an improvement and would hide a
/// regression. So without a few interleaved pairs, only a fall beyond any such drift counts towards a pass.
double credible_growth(const Scope& scope, const Change& change, const TotalRule& rule) {
  if (change.growth() >= 0 || !rule.is_time || (scope.is_interleaved() && change.base_runs >= least_pairs)) {
    return change.growth();
  }
  return std::min(0.0, change.candidate * slowest_like_machine - change.base);
}

/// Whether a total that breaks no limit can support a pass.
struct Assurance {
  bool suffices = false;
  std::string note;  ///< What it could have missed.
  bool more_runs_help = false;
};

Assurance assurance_of(const Scope& scope, const Figure& figure, const TotalRule& rule) {
  const Change& change = figure.change;
  const double margin = LimitTest(scope).margin(change);
  if (!rule.can_decide) {
    return {.suffices = true};
  }
  if (rule.is_time && scope.machines == Machines::different && scope.policy.confidence) {
    return {.note = "the sides ran on different CPUs, so their times are not alike"};
  }
  if (change.base <= 0) {
    return {.note = "the baseline ran too briefly to be measured"};
  }
  if (margin == 0) {
    return {.suffices = true};
  }
  if (rule.is_time && scope.options.time_must_pass && change.base_runs < least_pairs) {
    return {.note = rule.evidence + " cannot show how noisy the time is", .more_runs_help = true};
  }
  const double hidden = credible_growth(scope, change, rule) + margin;
  if (hidden < 0) {
    return {.suffices = true, .note = rule.evidence + " rule out any rise overall"};
  }
  const bool suffices = hidden <= passing_bound(scope, figure, rule);
  const bool seems_faster = change.growth() < -margin && !suffices;
  return {.suffices = suffices,
          .note = fmt::format("{} could hide a rise of up to {}{}", rule.evidence,
                              format_share(hidden / change.base),
                              seems_faster ? ", if the baseline was slowed by its machine" : ""),
          .more_runs_help = true};
}

Finding too_thin_finding(const Scope& scope, const Figure& figure, const TotalRule& rule, const Total& total,
                         bool more_runs_help) {
  Finding finding =
      finding_for(scope, figure, {Status::inconclusive, {.text = total.limit}}, std::string(rule.name));
  finding.cause = "too little evidence for a pass: " + total.note;
  Change unchanged = figure.change;
  unchanged.candidate = unchanged.base;
  unchanged.drift = {};
  finding.advice = more_runs_help ? LimitTest(scope).advice(unchanged, passing_bound(scope, figure, rule), 1)
                                  : "measure a longer workload on one machine with `profgate run`, or use "
                                    "exact counts (gcov, callgrind)";
  return finding;
}

JudgedTotal judge_total(const Scope& scope, const Figure& whole, const TotalRule& rule, double accepted,
                        WaiverBook& waivers) {
  const LimitTest test(scope);
  const Figure rest = whole.without(accepted);
  const Change& change = rest.change;
  const Assurance assurance = assurance_of(scope, rest, rule);
  JudgedTotal judged{.can_decide = rule.can_decide};
  judged.total = {.event = whole.event,
                  .unit = whole.unit,
                  .kind = rule.kind,
                  .base = change.base,
                  .candidate = whole.change.candidate,
                  .interval = test.interval(whole),
                  .limit = fits(rule.limits.fail, whole.unit) ? rule.limits.fail->text : "",
                  .verdict = assurance.suffices ? Verdict::pass : Verdict::inconclusive,
                  .base_runs = static_cast<std::uint32_t>(change.base_runs),
                  .candidate_runs = static_cast<std::uint32_t>(change.candidate_runs),
                  .note = assurance.note};
  if (accepted > 0 && assurance.suffices && !assurance.note.empty()) {
    judged.total.note += ", beyond what is accepted";
  }
  if (const auto breach = test.assess(rest, rule.limits, 0, 1);
      breach && (change.base > 0 || breach->is_ceiling || test.margin(change) > 0)) {
    Finding& finding = judged.finding.emplace(finding_for(scope, whole, *breach, std::string(rule.name)));
    finding.impact = change.base > 0 ? std::optional(change.growth() / change.base) : std::nullopt;
    if (accepted > 0) {
      finding.cause = format_change(change.base, change.candidate) + " without the growth that is accepted";
    }
    if (waivers.accept(finding, whole, no_pair)) {
      judged.total.verdict = Verdict::pass;
    } else if (breach->status == Status::fail) {
      judged.total.verdict = Verdict::fail;
      judged.total.note.clear();
    } else if (breach->status == Status::inconclusive) {
      judged.total.verdict = Verdict::inconclusive;
      finding.advice = test.advice(change, change.candidate - LimitTest::threshold(rest, *breach), 1);
    }
  }
  if (judged.total.verdict == Verdict::inconclusive) {
    judged.too_thin = too_thin_finding(scope, whole, rule, judged.total, assurance.more_runs_help);
  }
  return judged;
}

void add_note(Total& total, const std::string& note) {
  total.note += (total.note.empty() ? "" : "; ") + note;
}

std::string runs_a_side(const Change& change) {
  return count_of(std::min(change.base_runs, change.candidate_runs), "run") + " a side";
}

std::string blind_spots(const Comparison& comparison) {
  const std::string& tool = comparison.candidate().profile().tool;
  return tool == "gcov" ? "counts cannot see slower instructions, cache misses or uninstrumented libraries"
                        : "counts cannot see slower instructions, cache misses or time in the kernel";
}

/// Pairs cancel the machine's drift only once there are enough of them to show what noise is left.
void allow_for_machine(const Scope& scope, Change& time) {
  // Seconds by which a process's start differs between two recordings, and between two interleaved builds.
  constexpr double jitter_apart = 0.003;
  constexpr double jitter_in_pairs = 0.0003;
  if (time.base <= 0) {
    return;
  }
  if (scope.is_interleaved() && time.base_runs >= least_pairs) {
    time.drift.variance = std::pow(jitter_in_pairs / time.base, 2);
    return;
  }
  time.drift = process_drift(scope.is_interleaved() ? Machines::same_model : scope.machines);
  time.bias_variance = std::pow(jitter_apart / time.base, 2);
}

Figure process_figure(const Scope& scope, double ProcessUsage::* field, double run_spread) {
  const auto values_of = [&](const Evidence& evidence) {
    Column values(evidence.usage.size());
    std::ranges::transform(evidence.usage, values.begin(), unless_negligible, field);
    return values;
  };
  const RunValues values{values_of(scope.workload.base), values_of(scope.workload.candidate)};
  const bool paired = scope.is_interleaved() && values.base.size() == values.candidate.size() &&
                      values.base.size() >= least_pairs &&
                      std::min(std::ranges::min(values.base), std::ranges::min(values.candidate)) > 0;
  Figure figure{.measure = Measure::total,
                .change = paired ? paired_change(values) : NoiseModel(0, run_spread).change(values)};
  figure.program = {figure.change.base, figure.change.candidate};
  figure.extra_cost = figure.change.growth();
  return figure;
}

}  // namespace

JudgedTotal judge_study_total(const Scope& scope, const Study& study, WaiverBook& waivers) {
  constexpr double least_noted_share = 0.001;
  const Comparison& comparison = study.comparison();
  const Figure figure = cost_figure(study.main(), study.main().total(), Measure::total);
  const double sample_cost = comparison.metric().sample_cost;
  const double samples =
      sample_cost > 0 ? std::round(figure.change.candidate * figure.change.candidate_runs / sample_cost) : 0;
  const TotalRule rule{.name = comparison.is_sampled() ? "total_time" : "total",
                       .limits = comparison.is_sampled() ? scope.policy.total_time : scope.policy.total,
                       .kind = comparison.metric().kind,
                       .evidence = sample_cost > 0 ? count_of(samples, "sample") : runs_a_side(figure.change),
                       .is_time = comparison.is_sampled()};
  JudgedTotal judged = judge_total(scope, figure, rule, waivers.accepted_growth(figure.change.base), waivers);
  judged.study = &study;
  judged.total.tool = comparison.candidate().profile().tool;
  if (!comparison.is_sampled() && judged.total.verdict == Verdict::pass) {
    judged.total.note = figure.change.is_exact() ? blind_spots(comparison)
                                                 : "the counts vary between runs: " + judged.total.note;
  }
  if (const BeforeAfter counted = comparison.total();
      std::abs(counted.candidate - figure.change.candidate) >= least_noted_share * counted.base &&
      comparison.metric().name == "work") {
    add_note(judged.total,
             fmt::format("the candidate's figure leaves out what comes from how the source is laid out in "
                         "lines; as counted, it is {} ({})",
                         format_count(counted.candidate), format_change(counted.base, counted.candidate)));
  }
  return judged;
}

std::vector<JudgedTotal> judge_process_totals(const Scope& scope, WaiverBook& waivers) {
  constexpr double time_spread = 0.02;
  constexpr double briefest_timed_seconds = 0.02;
  constexpr double memory_spread = 0.02;
  constexpr double mapping_jitter =
      256 << 10;  // Bytes by which the pages mapped from files differ between builds.
  if (scope.workload.base.usage.empty() || scope.workload.candidate.usage.empty()) {
    return {};
  }
  Figure time = process_figure(scope, &ProcessUsage::cpu_seconds, time_spread);
  time.event = "cpu_time";
  time.unit = "seconds";
  allow_for_machine(scope, time.change);
  Figure memory = process_figure(scope, &ProcessUsage::peak_bytes, memory_spread);
  memory.event = "peak_memory";
  memory.unit = "bytes";
  memory.change.bias_variance = memory.change.base > 0 ? std::pow(mapping_jitter / memory.change.base, 2) : 0;
  const bool limits_time = scope.policy.total_time.fail || scope.policy.total_time.max;
  std::vector<JudgedTotal> totals;
  totals.push_back(judge_total(scope, time,
                               {"total_time", scope.policy.total_time, MetricKind::sampled,
                                runs_a_side(time.change), true, limits_time || !scope.has_counts()},
                               waivers.accepted_growth(time.change.base), waivers));
  if (Total& total = totals.back().total;
      total.base < briefest_timed_seconds && total.verdict != Verdict::fail) {
    add_note(total,
             fmt::format("a run of {} is mostly start-up, so give the workload a few tenths of a second",
                         format_amount(total.base, "seconds")));
  }
  totals.push_back(judge_total(scope, memory,
                               {"peak_memory", scope.policy.peak_memory, MetricKind::sampled,
                                runs_a_side(memory.change), false, false},
                               0, waivers));
  return totals;
}

}  // namespace profgate::judging
