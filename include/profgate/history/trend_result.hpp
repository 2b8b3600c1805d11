// The one result of a trend analysis; every trend report is rendered from it alone.
// Indexes are into WorkloadTrend::runs. Sentences are as in report/result.hpp.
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

/// A function that explains a change of a total.
struct Contributor {
  std::string function;
  double before = 0;
  double after = 0;
  double impact = 0;  ///< Its growth as a share of the total before.
};

/// A decision from comparing stored runs, with what it needs once those are closed.
struct KeptDecision {
  std::shared_ptr<const Policy> policy;
  Decision decision;
  std::optional<Blame> blame;  ///< For a function.
  std::string function;        ///< Demangled; empty for a total.
};

/// A step, or creep since the pinned run.
struct LevelChange {
  std::size_t previous = 0;  ///< The last run on the old level; for creep, the pinned run.
  std::size_t index = 0;     ///< The first run on the new level; for creep, the newest run.
  double before = 0;
  double after = 0;                  ///< For creep: without large steps and changes of machine or compiler.
  std::optional<double> confidence;  ///< Allows for the number of series; absent where nothing was tested.
  TrendStatus status = TrendStatus::minor;
  std::string limit;   ///< The limit that it breaks, as written; or empty.
  std::string note;    ///< A sentence, or empty.
  std::string waiver;  ///< The `accept` entry that would cover it, if it fails.
  std::vector<Contributor> contributors;
  /// What a comparison of the runs around the step says. For a function, `before` and `after` are its
  /// figures.
  std::optional<KeptDecision> finding;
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

struct WorkloadTrend {
  std::string name;  ///< Empty for a CSV file.
  std::vector<RunLabel> runs;
  std::size_t pinned = 0;           ///< The run that creep and movers are measured from.
  std::vector<TrendSeries> series;  ///< Each total, followed by its hot functions, the most notable first.
};

struct TrendResult {
  Verdict verdict = Verdict::pass;  ///< Inconclusive if there are too few runs, or the newest is damaged.
  bool newest_damaged = false;
  std::string source;
  std::string rules;
  std::size_t recent_runs = 0;
  std::vector<WorkloadTrend> workloads;
  std::vector<std::string> warnings;  ///< Sentences.
};

}  // namespace profgate
