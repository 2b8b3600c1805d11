// One workload's figures over time, whether they come from a store or from a CSV file.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "profgate/history/store.hpp"
#include "profgate/policy/policy.hpp"

namespace profgate::history {

inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// One function's self cost, followed across renames.
struct Track {
  std::string symbol;  ///< The newest.
  std::string file;
  std::vector<std::string> former_symbols;
  std::vector<double> values;  ///< [run]
};

enum class GaugeKind { exact, time, memory, column };

/// One measured quantity.
struct Gauge {
  std::string name;
  std::string tool;  ///< The profiler; empty for the process's usage and for a column.
  std::string event;
  std::string unit;
  GaugeKind kind = GaugeKind::column;
  std::vector<double> total;  ///< [run]; without ignored functions.
  std::vector<Track> functions;

  [[nodiscard]] bool is_weighed_by_lines() const { return tool == "gcov" && event == "work"; }
};

struct Timeline {
  std::string name;
  std::vector<RunLabel> runs;     ///< Oldest first.
  std::vector<StoredRun> stored;  ///< [run]; empty for a CSV file.
  std::vector<Gauge> gauges;
  std::vector<std::string> warnings;
};

/// `runs` are one workload's, oldest first. Those that turn out to be damaged are left out, and added to
/// `damaged`.
[[nodiscard]] Timeline read_store_timeline(std::span<const StoredRun> runs, const Policy& policy,
                                           std::vector<DamagedRun>& damaged);

[[nodiscard]] Timeline read_csv_timeline(const std::string& path);

}  // namespace profgate::history
