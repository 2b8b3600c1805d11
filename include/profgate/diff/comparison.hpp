// Two matched profiles side by side in one metric: each function's figures, and their noise.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "profgate/diff/side.hpp"
#include "profgate/diff/workload.hpp"
#include "profgate/match/match.hpp"
#include "profgate/stats/noise.hpp"

namespace profgate {

inline constexpr PairId no_pair = no_function;

struct DiffOptions {
  FunctionTest is_library;
  FunctionTest is_ignored;  ///< May be empty. An ignored function costs nothing on either side.
  Machines machines = Machines::unknown;
};

/// One caller's part in a function's calls and inclusive cost.
struct CallerChange {
  PairId caller;
  std::optional<BeforeAfter> calls;
  BeforeAfter cost;
};

/// Not thread-safe. The profiles and the matching must outlive it.
class Comparison {
 public:
  /// Both profiles have the metric.
  Comparison(const Profile& base, const Profile& candidate, const Matching& matching, std::string_view metric,
             DiffOptions options);

  [[nodiscard]] const Side& base() const { return base_; }
  [[nodiscard]] const Side& candidate() const { return candidate_; }
  [[nodiscard]] const Matching& matching() const { return *matching_; }
  [[nodiscard]] Machines machines() const { return options_.machines; }
  [[nodiscard]] const Metric& metric() const { return candidate_.metric(); }
  [[nodiscard]] bool is_sampled() const { return metric().kind == MetricKind::sampled; }
  [[nodiscard]] bool has_call_graph() const { return base_.has_call_graph() && candidate_.has_call_graph(); }
  /// Each call's cost was measured, so library cost is already with the user's code.
  [[nodiscard]] bool has_edge_costs() const {
    return has_call_graph() && !candidate_.profile().edge_costs.empty();
  }
  [[nodiscard]] bool calls_are_exact() const {
    return base_.profile().calls_exact && candidate_.profile().calls_exact;
  }

  [[nodiscard]] PairId size() const { return static_cast<PairId>(costs_.size()); }
  [[nodiscard]] const FunctionPair& pair(PairId id) const { return matching_->pairs[id]; }
  /// The candidate's side of a pair, or the baseline's if it was removed.
  [[nodiscard]] std::pair<const Profile&, FunctionId> newest(PairId id) const;
  [[nodiscard]] std::string_view symbol(PairId id) const;
  [[nodiscard]] bool is_library(PairId id) const;
  [[nodiscard]] bool is_ignored(PairId id) const { return ignored_[id]; }
  /// Ran only in the candidate.
  [[nodiscard]] bool started(PairId id) const {
    return !base_.ran(pair(id).base) && candidate_.ran(pair(id).candidate);
  }
  /// Ran only in the baseline.
  [[nodiscard]] bool stopped(PairId id) const {
    return base_.ran(pair(id).base) && !candidate_.ran(pair(id).candidate);
  }

  [[nodiscard]] const BeforeAfter& cost(PairId id) const { return costs_[id]; }
  [[nodiscard]] const BeforeAfter& total() const { return total_; }
  [[nodiscard]] std::optional<BeforeAfter> calls(PairId id) const;
  /// The growth in calls; 0 if that is unknown, or may be only calls lost between threads.
  [[nodiscard]] double extra_calls(PairId id) const;
  /// In order of caller; recursion included.
  [[nodiscard]] std::vector<CallerChange> callers(PairId id) const;

  /// The summed cost of some functions, with its noise. Drift is not filled in.
  [[nodiscard]] Change change(std::span<const PairId> members) const;
  /// The same before library cost was charged.
  [[nodiscard]] Change recorded_change(PairId id) const;
  /// For a figure in this metric of which only the means are known.
  [[nodiscard]] Change change(const BeforeAfter& means) const;
  [[nodiscard]] Change total_change() const;

 private:
  using CostInRun = double (Side::*)(std::size_t, FunctionId) const;
  [[nodiscard]] RunValues run_values(std::span<const PairId> members, CostInRun cost_in_run) const;
  [[nodiscard]] Change with_layout_noise(Change change) const;
  void bound_missing_rows();
  void fit_noise();

  DiffOptions options_;
  Side base_;
  Side candidate_;
  const Matching* matching_;
  std::vector<BeforeAfter> costs_;
  std::vector<bool> ignored_;
  mutable std::vector<std::optional<bool>> library_;
  BeforeAfter total_;
  NoiseModel noise_;
};

}  // namespace profgate
