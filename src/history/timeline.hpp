// One workload's figures over time, whether they come from a store or from a CSV file.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "profgate/history/store.hpp"
#include "profgate/stats/change_points.hpp"
#include "profgate/verdict/judgement.hpp"

namespace profgate::history {

inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// One function's self cost, followed across renames.
struct FunctionCosts {
  std::string symbol;  ///< The newest.
  std::string file;    ///< Without folders, which differ between checkouts.
  std::vector<std::string> former_symbols;
  std::vector<double> values;  ///< [run]; empty if it is ignored, or never cost anything.
};

/// One thing that is measured.
struct Quantity {
  std::string name;
  std::string tool;  ///< The profiler; empty for the process's usage and for a column.
  std::string event;
  std::string unit;                 ///< Empty for a column.
  RuleKind rule = RuleKind::total;  ///< That its total comes under.
  Repeatability repeatability = Repeatability::unknown;
  std::vector<double> total;  ///< [run]; without ignored functions.
  std::vector<FunctionCosts> functions;

  [[nodiscard]] bool is_exact() const { return repeatability == Repeatability::exact; }
  [[nodiscard]] bool is_column() const { return repeatability == Repeatability::unknown; }
  /// It measures all the work that was done.
  [[nodiscard]] bool is_cost() const { return rule == RuleKind::total || rule == RuleKind::total_time; }
};

struct Timeline {
  std::string name;
  std::vector<RunLabel> runs;        ///< Oldest first.
  std::vector<StoredRun> stored;     ///< [run]; empty for a CSV file.
  std::vector<Quantity> quantities;  ///< Exact costs first.
  Provenance provenance;             ///< Of the newest run.
  std::vector<std::string> warnings;
};

/// `runs` are one workload's, oldest first. Those that turn out to be damaged are left out, and added to
/// `damaged`.
[[nodiscard]] Timeline read_store_timeline(std::span<const StoredRun> runs, const Policy& policy,
                                           std::vector<DamagedRun>& damaged);

[[nodiscard]] Timeline read_csv_timeline(const std::string& path);

}  // namespace profgate::history
