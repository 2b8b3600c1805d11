// The one result of a trend analysis: figures and enums, which `report` puts into words.
// Indexes are into WorkloadTrend::runs.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "profgate/history/store.hpp"
#include "profgate/verdict/judge.hpp"

namespace profgate {

/// In falling order of importance.
enum class TrendStatus {
  fail,         ///< New, beyond the limit, and neither accepted nor reverted.
  warn,         ///< New, but only beyond the warning limit, or not proven.
  old,          ///< Beyond a limit, but no longer new.
  accepted,     ///< A waiver covers it.
  reverted,     ///< The series has come back since.
  environment,  ///< The machine or the compiler changed.
  moved,        ///< A function's cost changed, but a comparison does not lay that to it.
  improved,
  minor,  ///< Within the limits.
};

/// A function that is to blame for a part of a total's change.
struct Contributor {
  std::string function;  ///< Demangled.
  double before = 0;
  double after = 0;
  double impact = 0;       ///< Its part of the change, as a share of the total before.
  std::size_t others = 0;  ///< The further functions that it affects, whose costs are in these figures.
};

/// A decision of the verdict, with what it needs once the stored runs are closed.
struct KeptDecision {
  std::shared_ptr<const Policy> policy;
  Decision decision;
  std::optional<Blame> blame;  ///< For a function, if runs were compared.
  std::string waiver_name;     ///< With a blame: see waiver_names.
};

/// A step, or creep since the pinned run.
struct LevelChange {
  std::size_t previous = 0;  ///< The last run on the old level; for creep, the pinned run.
  std::size_t index = 0;     ///< The first run on the new level; for creep, the newest run.
  double before = 0;         ///< As measured. For a function with a blame, these are its finding's figures.
  double after = 0;
  /// For creep: the part of the growth that came in large steps, or with a new machine or compiler.
  double set_apart = 0;
  std::optional<double> confidence;  ///< Allows for the number of series; absent where nothing was tested.
  bool may_be_chance = false;        ///< The confidence is below that of the rules.
  TrendStatus status = TrendStatus::minor;
  std::optional<KeptDecision> finding;
  std::string refusal;           ///< The error from comparing the runs around it, if there was one.
  std::optional<Waiver> waiver;  ///< For a failure that no other change's waiver covers; it has no reason.
  std::vector<Contributor> contributors;
};

struct TrendSeries {
  std::string name;  ///< A function's newest name, demangled; "total work"; or a column's heading.
  bool is_function = false;
  std::string file;
  std::vector<std::string> former_names;
  std::string event;
  std::string unit;
  bool exact = false;
  /// One for each run, NaN where it is missing. Only totals and the most notable functions have them.
  std::vector<double> values;
  double pinned_level = 0;
  double newest_level = 0;
  double impact = 0;  ///< The growth between those levels as a share of the total at the pinned run.
  std::vector<LevelChange> change_points;
  std::optional<LevelChange> creep;  ///< Only for a total.
};

/// Runs in a row that are no level to compare with.
struct Gap {
  std::size_t first = 0;
  std::size_t last = 0;
  std::string event;  ///< Of the total that shows it.
  bool is_column = false;
  std::optional<KeptDecision> finding;  ///< That the workload broke; absent if the value is missing.
  std::optional<Waiver> waiver;         ///< That would make it a level.
};

struct WorkloadTrend {
  std::string name;  ///< Empty for a CSV file.
  std::vector<RunLabel> runs;
  std::vector<std::string> command;  ///< Of the newest run; empty if unknown.
  std::string harness;               ///< What named it, if it is a benchmark or a test.
  bool per_iteration = false;        ///< It is a benchmark.
  std::optional<Pin> pin;            ///< Without one, creep and movers are measured from the first run.
  std::size_t days_absent = 0;       ///< On which other workloads ran, since its newest run; 0 once retired.
  std::vector<TrendSeries> series;   ///< Each total, followed by its hot functions, the most notable first.
  std::vector<Gap> gaps;

  [[nodiscard]] std::size_t pinned() const { return pin ? pin->run : 0; }
};

/// Why a history that does not fail is no pass, in rising order of gravity.
enum class Obstacle { none, too_few_runs, newest_missing, newest_lost_work, newest_broken, newest_damaged };

struct TrendResult {
  Verdict verdict = Verdict::pass;
  Obstacle obstacle = Obstacle::none;
  bool fails_build = false;  ///< A fail, or a newest run in doubt under a policy that says so.
  std::string source;
  std::string rules;
  std::string since;  ///< The pin, as written.
  std::size_t recent_runs = 0;
  std::vector<WorkloadTrend> workloads;
  std::vector<RunLabel> side_runs;    ///< Left out, as their commits are on other branches.
  std::vector<std::string> warnings;  ///< From reading the files.
};

}  // namespace profgate
