// The rules, as data. The defaults live in rules/default.yml, not here.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profgate/match/match.hpp"
#include "profgate/policy/pattern.hpp"

namespace profgate {

struct Limit {
  /// What `value` is in. For `warn` and `fail`, a percentage is growth relative to the baseline; for `max`,
  /// it is a share of the program.
  enum class Unit { fraction, count, seconds, bytes };
  Unit unit = Unit::fraction;
  double value = 0;
  std::string text;         ///< As written: "+5%", "16ms".
  double least_growth = 0;  ///< The second amount of "+50% and +4MiB", in the figure's unit.

  /// Whether it can be held against a figure in that unit, as in Metric::unit.
  [[nodiscard]] bool fits(std::string_view figure_unit) const {
    return unit == Unit::fraction || ((unit == Unit::seconds) == (figure_unit == "seconds") &&
                                      (unit == Unit::bytes) == (figure_unit == "bytes"));
  }
};

/// `warn` and `fail` bound growth; `max` bounds the candidate's own figure.
struct Limits {
  std::optional<Limit> warn;
  std::optional<Limit> fail;
  std::optional<Limit> max;
};

inline constexpr std::array<std::pair<std::string_view, std::optional<Limit> Limits::*>, 3> limit_keys{
    {{"warn", &Limits::warn}, {"fail", &Limits::fail}, {"max", &Limits::max}}};

/// What is measured about a function.
enum class Measure { self, total, calls, per_call, share };
inline constexpr std::array<std::string_view, 5> measure_names{"self", "total", "calls", "per_call", "share"};
/// As spelled in a rules file.
[[nodiscard]] std::string_view name_of(Measure measure);

struct RulePosition {
  std::string file;
  std::size_t line = 0;
};

struct FunctionRule {
  std::string name;  ///< The rule's own name, or else its pattern.
  NamePattern match;
  TextPattern file;      ///< Empty: any file.
  NamePattern caller;    ///< Empty: any caller.
  TextPattern workload;  ///< Empty: any workload.
  Measure measure = Measure::self;
  std::string event;      ///< Empty: each profile's main metric.
  Limits limits;          ///< All absent in a rule that only lifts the limits (`fail: none`).
  double min_impact = 0;  ///< Growth below this share of the whole baseline breaks no `warn` or `fail`.
  RulePosition position;
};

/// Accepts growth of one figure, for as long as the baseline is still about `from`.
struct Waiver {
  std::string function;  ///< One name, for NamePattern::exactly. Empty for the total of `event`.
  std::string file;      ///< Tells same-named functions apart; may be empty.
  std::string workload;  ///< Empty: any.
  Measure measure = Measure::self;
  std::string event;  ///< Empty: the main metric.
  double from = 0;    ///< In the metric's own unit; time in seconds, a share as a fraction.
  double up_to = 0;
  /// It accepts a fall so large that the workload seems broken; `up_to` is then the lowest figure.
  bool accepts_fall = false;
  std::string reason;
  std::string expires;  ///< The last day that it holds, as YYYY-MM-DD; empty for never.
  RulePosition position;
};

/// Limits that differ for some workloads.
struct WorkloadLimits {
  struct Edit {
    std::size_t section;  ///< An index into limit_sections().
    std::size_t key;      ///< An index into limit_keys.
    std::optional<Limit> limit;
  };
  TextPattern match;
  std::vector<Edit> edits;
  std::optional<double> min_impact;
};

/// Limits for `profgate trend`.
struct TrendPolicy {
  Limits step;                  ///< On a change point in a total.
  Limits creep;                 ///< On slow growth of a total since the pinned run.
  std::size_t recent_runs = 0;  ///< A step is new, and can fail the job, while it is within this many runs.
  std::string since;            ///< The pinned commit, tag or date; empty for none.
};

/// Exact metrics beside a profile's main one that are shown as totals. Each is also a key in a rules file.
inline constexpr std::array<std::string_view, 3> side_event_names{"allocations", "allocated_bytes",
                                                                  "system_calls"};
/// One more, which no key limits: what the dynamic loader does before the program starts.
inline constexpr std::string_view startup_event_name = "startup_instructions";

enum class Reaction { ignore, warn, fail };
inline constexpr std::array<std::string_view, 3> reaction_names{"ignore", "warn", "fail"};

struct Policy {
  std::string name;   ///< The rules file's path, or a preset's name.
  double hot = 0;     ///< The share of the cost that the hot functions cover.
  Limits total;       ///< Exact costs.
  Limits total_time;  ///< Sampled costs, and the process's CPU time.
  Limits elapsed_time;
  Limits peak_memory;
  std::array<Limits, side_event_names.size()> side_events;
  Limits functions;                       ///< Each hot function's self cost, unless a rule covers it.
  double min_impact = 0;                  ///< Of `functions`.
  std::vector<FunctionRule> rules;        ///< For one function and measure, the last that matches wins.
  std::vector<WorkloadLimits> workloads;  ///< For one limit, the last that matches wins.
  NamePattern charge_to_caller;
  NamePattern ignore;
  std::vector<Rename> renames;
  std::vector<Waiver> waivers;
  TrendPolicy trend;

  Reaction inconclusive = Reaction::warn;
  Reaction unmatched_rule = Reaction::warn;
  Reaction different_run_counts = Reaction::fail;  ///< gcov's counts of merged processes; `fail` refuses.
  std::optional<double> confidence;  ///< 0.99 for 99%. Absent: figures are compared as they stand.
};

/// The limits on a comparison, each with its key in a rules file. `policy` is a Policy, const or not.
[[nodiscard]] auto limit_sections(auto& policy) {
  std::vector<std::pair<std::string_view, decltype(&policy.total)>> sections{
      {"total", &policy.total},
      {"total_time", &policy.total_time},
      {"elapsed_time", &policy.elapsed_time},
      {"peak_memory", &policy.peak_memory},
      {"functions", &policy.functions}};
  for (std::size_t i = 0; i < side_event_names.size(); ++i) {
    sections.emplace_back(side_event_names.at(i), &policy.side_events.at(i));
  }
  return sections;
}

/// A copy with the workload's own limits; null if it has none.
[[nodiscard]] std::unique_ptr<const Policy> policy_for_workload(const Policy& policy,
                                                                std::string_view workload);

}  // namespace profgate
