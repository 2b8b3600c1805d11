// Tells a slower machine from slower code, by the functions that did not change.
#pragma once

#include <optional>
#include <span>

#include "profgate/diff/comparison.hpp"

namespace profgate {

class DriftEstimate {
 public:
  /// The comparison must outlive this. Exact and interleaved figures have no drift.
  explicit DriftEstimate(const Comparison& comparison);

  /// As seen in every steady function but these.
  [[nodiscard]] Drift apart_from(std::span<const PairId> members) const;
  /// Capped, unless the machines are known to differ: past the cap, the whole program did slow down.
  [[nodiscard]] Drift for_total() const;

 private:
  struct Sums {
    BeforeAfter cost;
    double squares = 0;  ///< Of the base costs.

    void add(const BeforeAfter& more, double sign);
  };

  const Comparison* comparison_;
  std::vector<bool> steady_;  ///< Empty if there is no drift.
  Sums sums_;
};

/// The drift to allow for in a process's time, where no pairs cancel it. There are no functions to measure it
/// by, so for runs recorded apart it is the most that a machine is known to do.
[[nodiscard]] Drift process_drift(Machines machines, const RunValues& times,
                                  std::optional<double> suite_slowdown = {});
[[nodiscard]] SuiteDrift suite_drift(std::span<const Sides> suite);

}  // namespace profgate
