// What was decided, as ids and enums. `report` puts it into words.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "profgate/policy/waivers.hpp"
#include "profgate/verdict/compared_profile.hpp"

namespace profgate {

/// In rising order of severity.
enum class Verdict { pass, inconclusive, fail };

/// What a decision was made under.
enum class RuleKind {
  functions,
  chosen,  ///< One of Policy::rules.
  total,
  total_time,
  elapsed_time,
  peak_memory,
  side_event,  ///< One of Policy::side_events.
  accept,      ///< A waiver, for growth that no limit was asked about.
  data,
};

/// What there is to say beyond the figure and its limit.
enum class Reason {
  none,
  waits_more,         ///< Elapsed time grew, and CPU time does not account for it.
  program_faster,     ///< So the broken limit is only a warning.
  measured_harmless,  ///< The same, for unproven growth that instructions or time do not show.
  only_reformatted,   ///< The same, by the diff.
  too_thin,           ///< Nothing is broken, but this total cannot carry a pass.
  broken_workload,    ///< Far less work and other output. Nothing else in the judgement can be trusted.
  lost_work,          ///< Far less work, and the output is not known.
  cut_short,
  other_program,
  built_differently,  ///< Instrumented builds, whose counts cannot see what their flags change.
};

struct Decision {
  Status status = Status::warn;
  RuleKind rule = RuleKind::data;
  std::size_t rule_index = 0;  ///< For RuleKind::chosen.
  Reason reason = Reason::none;
  std::optional<std::size_t> profile;  ///< An index into WorkloadJudgement::profiles; absent for the process.
  PairId function = no_pair;           ///< The culprit, or what a rule names; no_pair for a total.
  std::optional<std::size_t> cause;    ///< An index into the causes of the figure's event.
  std::optional<MeasuredChange> figure;  ///< As measured, whatever is accepted or unproven.
  std::optional<Interval> interval;
  std::optional<Breach> breach;
  double accepted = 0;              ///< The part of the growth that was not held against the limit.
  std::optional<WaiverUse> waiver;  ///< The one that accepts it, or that comes nearest.
  bool by_settings = false;         ///< A total that stands for all that other build settings made dearer.
  int runs_needed = 0;              ///< A side, to settle noise; 0 if no number would.
};

/// How far a total that breaks no limit can be relied on.
enum class Assurance { not_needed, exact, bounded, too_few_runs, other_cpu, unmeasured };

struct JudgedTotal {
  RuleKind rule = RuleKind::total;
  std::optional<std::size_t> profile;
  MeasuredChange figure;
  std::optional<Interval> interval;
  std::optional<Limit> limit;  ///< The failing one.
  double accepted = 0;
  Verdict verdict = Verdict::pass;
  Reason reason = Reason::none;
  Assurance assurance = Assurance::not_needed;
  double hidden = 0;  ///< For Assurance::bounded: the growth that it could hide, beyond what is accepted.
  double layout_spread = 0;  ///< For a benchmark's time: the part of its noise that more runs do not remove.

  /// Without what is accepted, and with only the noise between runs: how these two builds compare.
  [[nodiscard]] Change as_built() const;
};

/// Whether a broken limit is only a warning once the program is proven faster. A rule that the user wrote for
/// a chosen function always stands, and so does a ceiling.
[[nodiscard]] bool yields_to_speed(const Decision& decision);
/// Whether noisy time is proven to be within its limit.
[[nodiscard]] bool rules_out_limit(const JudgedTotal& time);

/// A rule that has the last word on one figure of one function.
struct RuleUse {
  std::size_t rule;  ///< An index into Policy::rules.
  const Attribution* attribution;
  PairId function;
  MeasuredChange figure;
  double error_share = 1;
  bool replaces_default = false;  ///< `functions` does not apply to the function.
};

struct WorkloadJudgement {
  Sides sides;
  std::vector<std::unique_ptr<ComparedProfile>> profiles;  ///< Those that both sides have, exact ones first.
  std::vector<std::vector<RuleUse>> rule_uses;             ///< [profile]
  Verdict verdict = Verdict::pass;
  std::vector<Decision> decisions;
  std::vector<JudgedTotal> totals;           ///< The one that the verdict rests on first; never empty.
  std::vector<WaiverUse> lapsed;             ///< Waivers for this baseline that accept nothing.
  std::unique_ptr<const Policy> own_policy;  ///< Null unless the rules give this workload limits of its own.

  /// The first total under that rule that is a figure of the process; null if there is none.
  [[nodiscard]] const JudgedTotal* process_total(RuleKind rule) const;
  [[nodiscard]] bool has(Reason reason) const;
  /// Null if no profile shows the builds to differ.
  [[nodiscard]] const SettingsChange* settings() const;
};

/// What became of a rule, over all profiles and workloads.
enum class RuleFate { matched_nothing, lacked_figures, wrong_unit, applied };

/// It refers to the policy and the evidence, which must outlive it.
struct Judgement {
  const Policy* policy;
  LimitTest test;
  Verdict verdict = Verdict::pass;
  bool fails_build = false;                  ///< A fail, or inconclusive under a policy that says so.
  std::vector<WorkloadJudgement> workloads;  ///< Those that both sides have, in the order given.
  std::vector<Sides> unpaired;               ///< New and removed ones, which fail nothing.
  std::vector<RuleFate> rule_fates;          ///< [rule]
  /// Other workloads of the suite are judged elsewhere, so a rule that judged nothing here fails nothing.
  bool is_part = false;
};

}  // namespace profgate
