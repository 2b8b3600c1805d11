// Sorts the changes in a comparison into causes: each a culprit, with every function whose cost it moved.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "profgate/diff/comparison.hpp"
#include "profgate/diff/drift.hpp"

namespace profgate {

struct Cause {
  PairId culprit = no_pair;
  PairId lead = no_pair;  ///< The member whose cost changed most in the direction of the whole.
  std::span<const PairId> members;
  Change change;  ///< Of the members' sum, with drift.
  /// The part of the allowed error rate that its test gets. These add up to at most 1, and favour costly
  /// functions and those that exact figures show to have changed.
  double error_share = 0;
  /// If it is all a matter of more calls: by how much they raise the cost at the baseline's cost per call.
  std::optional<double> ratio_by_calls;
};

/// The comparison must outlive it.
class Attribution {
 public:
  explicit Attribution(const Comparison& comparison);
  Attribution(const Attribution&) = delete;
  Attribution& operator=(const Attribution&) = delete;

  [[nodiscard]] const Comparison& comparison() const { return *comparison_; }
  /// No function is in two of them. Largest growth first; changes too small to matter are left out.
  [[nodiscard]] const std::vector<Cause>& causes() const { return causes_; }
  /// The first causes: each large enough to answer for a total that grew by this fraction.
  [[nodiscard]] std::span<const Cause> causes_behind(double total_growth) const;
  /// Groups of functions between which cost may have moved.
  [[nodiscard]] const std::vector<std::vector<PairId>>& moves() const { return moves_; }
  /// The group in moves() that holds the function; empty if none does.
  [[nodiscard]] std::span<const PairId> move_of(PairId id) const;

  /// A function's growth without what may be only the layout of its source. For ranking, never for showing.
  [[nodiscard]] double sure_growth(PairId id) const {
    return comparison_->cost(id).growth() - unproven_[id].layout - unproven_[id].libc;
  }
  /// As Cause::change, for any functions.
  [[nodiscard]] Change change(std::span<const PairId> members) const;
  [[nodiscard]] Change total() const;
  [[nodiscard]] const DriftEstimate& drift() const { return drift_; }

 private:
  const Comparison* comparison_;
  DriftEstimate drift_;
  std::vector<std::vector<PairId>> moves_;
  std::vector<std::uint32_t> move_index_;
  std::vector<Unproven> unproven_;
  std::vector<PairId> members_;  ///< Of all the causes.
  std::vector<Cause> causes_;
};

}  // namespace profgate
