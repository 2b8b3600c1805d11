// Measures commands from start to finish: finds their benchmarks or tests, and runs each as it needs.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profgate/diff/workload.hpp"
#include "profgate/model/shard.hpp"
#include "profgate/record/recorder.hpp"
#include "profgate/verdict/judge.hpp"

namespace profgate {

struct MeasurePlan {
  /// Names a command that is one workload. Benchmarks and tests get it, and a slash, before their own names.
  std::string name;
  Shard shard;         ///< Which benchmarks or tests to measure.
  bool whole = false;  ///< The command is one workload, whatever it holds.
  /// Called after the first runs of each program that every side has, with a Recorder for each side. It may
  /// throw, or add warnings to the last.
  std::function<void(std::span<Recorder>)> check_first_runs;
};

struct MeasuredSides {
  /// Of the candidate's whole suite, with the shard that was measured.
  Shard shard;
  std::vector<Workload> workloads;
  Judgement judgement;  ///< Refers to `workloads` and the policy.
  /// If the budget ended a measurement that more runs might have settled, its runs a side.
  std::optional<std::size_t> runs_at_budget;
};

/// Runs both in turn, until the verdict is clear or the budget is spent. If a command fails, the message of
/// the CommandFailed starts with its label.
[[nodiscard]] MeasuredSides measure_sides(RunContext& context, Subject base, Subject candidate,
                                          const MeasurePlan& plan, const Policy& policy, JudgeOptions options,
                                          double budget_seconds);

/// One Evidence for each workload; none only for an empty shard.
[[nodiscard]] std::vector<Evidence> record_workloads(RunContext& context, Subject subject,
                                                     const MeasurePlan& plan, std::size_t runs);

}  // namespace profgate
