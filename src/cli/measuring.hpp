// What the commands that measure share: their options, and what they make of the measurements.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "profgate/record/measure.hpp"
#include "profgate/report/describe.hpp"

namespace profgate::cli {

inline constexpr std::size_t default_recorded_runs = 5;

/// --tool, --timeout, --only, --shard and --whole.
class MeasureOptions {
 public:
  explicit MeasureOptions(Options& options);

  /// Call after Options::parse.
  [[nodiscard]] Subject subject(std::string label, std::vector<std::string> words) const;
  [[nodiscard]] MeasurePlan plan(std::string name) const;

 private:
  std::string tool_ = "auto";
  std::string timeout_;
  std::string only_;
  Shard shard_;
  bool whole_ = false;
};

/// "90", "500ms", "60s", "5m" or "1h", in seconds and above 0.
[[nodiscard]] double parse_duration(std::string_view option, std::string_view text);

/// Writes to standard output for "-". With no workload, as in an empty shard, it only says so.
void write_snapshot(const std::string& path, std::span<const Evidence> workloads);

/// As describe(), with a warning if the budget ran out.
[[nodiscard]] Result describe_measured(const MeasuredSides& measured, DescribeOptions options,
                                       double budget_seconds);

}  // namespace profgate::cli
