// Follows a change in cost to the function that is to blame for it.
#pragma once

#include <vector>

#include "attribute/inferred_callers.hpp"

namespace profgate {

class CulpritFinder {
 public:
  /// The arguments must outlive this.
  CulpritFinder(const Comparison& comparison, const FlowChanges& changes, const InferredCallers& inferred);

  /// The function itself if its calls got dearer or cheaper. If it is called more or less often, the caller
  /// that decided so. For a library function, the user code that asked for it.
  [[nodiscard]] PairId culprit(PairId id);

  /// Of a move that grew, the member to answer for it: the one that grew most, unless that is a new helper
  /// whose code only came out of another member.
  [[nodiscard]] PairId lead_of_move(PairId largest, std::span<const PairId> members) const;

 private:
  struct Step {
    PairId caller = no_pair;
    bool passes_on = false;  ///< The caller is itself only being called more or less often.
  };
  [[nodiscard]] bool calls_explain(PairId id) const;
  [[nodiscard]] bool only_serves(PairId id) const;
  [[nodiscard]] bool is_new(PairId id) const;
  [[nodiscard]] Step step_into(std::span<const PairId> cycle) const;
  [[nodiscard]] Step step_along(const CallChange& call) const;
  [[nodiscard]] Step step_by_graph(PairId id) const;
  [[nodiscard]] Step step_by_counts(PairId id) const;
  [[nodiscard]] PairId way_out(PairId start, PairId end) const;

  const Comparison& comparison_;
  const FlowChanges& changes_;
  const InferredCallers& inferred_;
  std::vector<PairId> origin_;  ///< Where a walk from each function ended, so no path is walked twice.
};

}  // namespace profgate
