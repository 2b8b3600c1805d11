// A judgement in words. Every report is rendered from it alone, so formats cannot disagree.
// A "sentence" is plain text with names in backticks (see as_code). All text may come from a profile.
// Costs and calls are for one run: the mean, where there were several. Every number is finite.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/attribute/blame.hpp"
#include "profgate/verdict/judgement.hpp"

namespace profgate {

/// As spelled in reports.
[[nodiscard]] std::string_view name_of(Verdict verdict);
[[nodiscard]] std::string_view name_of(Status status);
[[nodiscard]] std::string_view name_of(MetricKind kind);

struct Finding {  // NOLINT(misc-no-recursion): those that it lists list none
  Status status = Status::warn;
  std::string workload;
  std::string function;       ///< Demangled. Empty for a total, and for a finding about a rule.
  std::string base_function;  ///< Its name in the baseline, if that differs.
  Location location;          ///< The line whose cost grew most, or else the function's first.
  std::string rule;           ///< "functions", "total", "total_time", "data" and so on, or a rule's name.
  Location rule_location;
  std::string limit;   ///< The limit that it was held against, as written: "+5%".
  std::string metric;  ///< "self", "total", "calls", "per_call" or "share". Empty if there are no figures.
  std::string event;   ///< "work", "time", "Ir", "cpu_time", "peak_memory" and so on.
  std::string unit;    ///< For format_amount.
  double base = 0;
  double candidate = 0;
  std::optional<Interval> interval;  ///< Absent for exact figures.
  std::optional<double> impact;      ///< The growth as a share of the whole baseline.
  std::string cause;                 ///< A sentence: what grew, or what is wrong.
  std::string advice;                ///< A sentence, or empty: what to record, or the waiver's reason.
  std::vector<std::string> path;     ///< The hot path from the root to the function; empty if unknown.
  std::vector<LineChange> lines;     ///< The few that grew most, worst first; in `event`.
  std::optional<Suspect> suspect;
  bool few_runs = false;      ///< Too few to show the noise of the process, so the interval is only assumed.
  std::string waiver_name;    ///< A shorter name that means only this function, if `function` is long.
  std::vector<Finding> also;  ///< The same cause in other workloads, worst first. Their own lists are empty.
  std::vector<Suspect> other_edits;  ///< The rest of a small diff, if the function itself is not edited.
  /// For the metric "total" under the default rule: the first few of the functions whose own costs are added
  /// up.
  std::vector<std::string> summed;
  std::uint32_t summed_count = 0;
  std::string build_settings;  ///< A sentence, for a total that other settings explain: "`-O3` became `-O0`".
};

/// One whole-program figure.
struct Total {
  std::string tool;  ///< The profiler; empty for a figure of the process.
  std::string event;
  std::string unit;
  MetricKind kind = MetricKind::exact;
  double base = 0;
  double candidate = 0;
  std::optional<Interval> interval;
  std::string limit;  ///< The failing limit as written; empty if there is none.
  /// For this figure alone. A noisy one passes when it rules out a large rise.
  Verdict verdict = Verdict::pass;
  std::uint32_t base_runs = 0;
  std::uint32_t candidate_runs = 0;
  std::string note;  ///< A sentence, or empty: what these figures could have missed.
  // Why it passes although it, or its interval, goes over the limit.
  bool accepted = false;  ///< Waivers cover growth of it.
  bool unproven = false;  ///< The noise leaves open on which side of the limit it is.
};

struct FunctionRow {
  std::string function;
  Location location;
  std::string match;  ///< Why the two sides were paired; or "added", "removed".
  bool hot = false;
  std::optional<double> base;  ///< Self cost; absent where the function is.
  std::optional<double> candidate;
  std::optional<Interval> interval;
  std::optional<double> base_calls;
  std::optional<double> candidate_calls;
  /// For a library function whose cost is counted as its callers' own: that cost.
  std::optional<BeforeAfter> charged_to_callers;
};

struct FlameNode {
  std::uint32_t parent = StackNode::root;  ///< An earlier node.
  std::string function;
  double base = 0;  ///< Callees included.
  double candidate = 0;
};

/// One profiler's figures, function by function.
struct Breakdown {
  /// The rows that a summary may show. Any more, and the flame graph, are there only in full detail.
  static constexpr std::size_t summary_rows = 20;

  std::string event;
  std::string unit;
  std::uint64_t function_count = 0;  ///< Those that ran on either side.
  std::vector<FunctionRow> rows;     ///< Largest change first.
  std::vector<FlameNode> flame;
  bool flame_estimated = false;
};

struct SideSummary {
  std::string source;
  std::string commit;
};

struct WorkloadResult {
  std::string name;  ///< May be empty when it is the only one.
  Verdict verdict = Verdict::pass;
  SideSummary base;
  SideSummary candidate;
  std::vector<Total> totals;          ///< The one that decides the verdict first; never empty.
  std::vector<std::string> harmless;  ///< Sentences: renames and moved cost that are not regressions.
  std::vector<Breakdown> breakdowns;
  std::string harness;         ///< What named it, if it is a benchmark or a test.
  bool per_iteration = false;  ///< Its figures are for one iteration of a benchmark.
  bool edited = false;         ///< The change edits the benchmark or test itself.
  /// It had no name, and took that of its saved result's file. A waiver for that name would match nothing.
  bool named_after_file = false;
};

/// A workload that only one side has, with its main figure there.
struct LoneWorkload {
  std::string name;
  std::string harness;
  std::string event;
  std::string unit;
  double value = 0;
};

struct Result {
  Verdict verdict = Verdict::pass;
  bool fails_build = false;       ///< Exit status 1: a fail, or inconclusive under a policy that says so.
  std::string rules;              ///< The name of the rules used.
  std::vector<Finding> findings;  ///< Most important first; a function that explains a total comes before it.
  std::vector<WorkloadResult> workloads;
  std::vector<std::string> warnings;      ///< Sentences.
  std::vector<std::string> rule_changes;  ///< Sentences: how the candidate edits the rules that gate it.
  std::string reproduce;                  ///< A shell command that repeats the comparison; may be empty.
  std::vector<LoneWorkload> new_workloads;
  std::vector<LoneWorkload> removed_workloads;
  std::vector<Shard> shards;  ///< Those that it covers, if the suite was split.
  /// Rules that judged nothing in these shards. They become findings if no other shard has a use for them.
  std::vector<Finding> idle_rules;
  std::string commit;       ///< The first failing commit, if a search found it.
  std::string commit_note;  ///< Sentences: what that search found.
};

/// An interval that allows for no change, and is wider than the baseline itself, is not worth showing.
[[nodiscard]] bool is_telling(const std::optional<Interval>& interval, double base);

/// Each finding, followed by those that it lists.
[[nodiscard]] std::vector<const Finding*> every_finding(const Result& result);

/// It is one of the reasons for exit status 1.
[[nodiscard]] bool breaks_build(const Result& result, const Finding& finding);

/// One result for the workloads of all the parts, with the worst of their verdicts.
[[nodiscard]] Result merge_results(std::vector<Result> parts);

/// Throws unless the result has each shard of its suites once; `may_lack` allows some to be missing.
void require_shards(const Result& result, bool may_lack);

}  // namespace profgate
