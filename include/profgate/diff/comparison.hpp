// Two matched profiles side by side in one metric: each function's figures, and their noise.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "profgate/diff/side.hpp"
#include "profgate/diff/workload.hpp"
#include "profgate/match/match.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/stats/noise.hpp"

namespace profgate {

inline constexpr PairId no_pair = no_function;

struct DiffOptions {
  FunctionTest is_library;  ///< Is called from several threads at once.
  FunctionTest is_ignored;  ///< May be empty. An ignored function costs nothing on either side.
  Machines machines = Machines::unknown;
};

/// The calls between two functions, and their inclusive cost.
struct CallChange {
  PairId caller;
  PairId callee;
  std::optional<BeforeAfter> calls;  ///< As in Side::calls.
  BeforeAfter cost;
  bool was_inlined = false;  ///< At some site, in the baseline.
  bool is_inlined = false;

  /// Not if they are so many more that most of them are new.
  [[nodiscard]] bool lost_inlining() const {
    return was_inlined && !is_inlined && cost.candidate > 0 &&
           (!calls || calls->candidate < constants::negligible_ratio * calls->base);
  }
};

/// Not thread-safe. The profiles and the matching must outlive it.
class Comparison {
 public:
  /// Both profiles have the metric.
  Comparison(const Profile& base, const Profile& candidate, const Matching& matching, std::string_view metric,
             const DiffOptions& options);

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
  [[nodiscard]] const std::optional<BeforeAfter>& calls(PairId id) const { return calls_[id]; }
  /// It ran inlined on a side, where nothing counts its calls.
  [[nodiscard]] bool calls_are_estimated(PairId id) const {
    return base_.ran_inlined(pair(id).base) || candidate_.ran_inlined(pair(id).candidate);
  }
  /// The growth in calls; 0 if that is unknown, or may be only calls lost between threads.
  [[nodiscard]] double extra_calls(PairId id) const;
  /// In order of caller; recursion included.
  [[nodiscard]] std::vector<CallChange> callers(PairId id) const {
    return calls_along(id, &CallGraph::edges_to);
  }
  [[nodiscard]] std::vector<CallChange> callees(PairId id) const {
    return calls_along(id, &CallGraph::edges_from);
  }

  /// The summed cost of some functions, with its noise. Drift is not filled in.
  [[nodiscard]] Change change(std::span<const PairId> members) const;
  /// The same before library cost was charged.
  [[nodiscard]] Change recorded_change(PairId id) const;
  /// For a figure in this metric of which only the means are known.
  [[nodiscard]] Change change(const BeforeAfter& means) const;
  [[nodiscard]] Change total_change() const;

 private:
  Comparison(std::pair<Side, Side> sides, const Matching& matching, DiffOptions options);

  using Direction = std::span<const std::uint32_t> (CallGraph::*)(FunctionId) const;
  [[nodiscard]] std::vector<CallChange> calls_along(PairId id, Direction direction) const;
  using CostInRun = double (Side::*)(std::size_t, FunctionId) const;
  [[nodiscard]] RunValues run_values(std::span<const PairId> members, CostInRun cost_in_run) const;
  [[nodiscard]] Change with_layout_noise(Change change) const;
  void count_calls();
  void bound_missing_rows();
  void fit_noise();

  DiffOptions options_;
  Side base_;
  Side candidate_;
  const Matching* matching_;
  std::vector<BeforeAfter> costs_;
  std::vector<std::optional<BeforeAfter>> calls_;
  std::vector<bool> ignored_;
  mutable std::vector<std::optional<bool>> library_;
  BeforeAfter total_;
  NoiseModel noise_;
};

}  // namespace profgate
