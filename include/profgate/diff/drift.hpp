// Tells a slower machine from slower code, by the functions that did not change.
#pragma once

#include <span>
#include <vector>

#include "profgate/diff/comparison.hpp"

namespace profgate {

/// The most by which one recording is taken to be slower than another, unless their CPUs are known to differ.
inline constexpr double slowest_like_machine = 1.35;

class DriftGauge {
 public:
  /// The comparison must outlive the gauge. Exact and interleaved figures have no drift.
  explicit DriftGauge(const Comparison& comparison);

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

/// The drift to allow for in a process time recorded apart, which has no functions to be measured against.
[[nodiscard]] Drift process_drift(Machines machines);

}  // namespace profgate
