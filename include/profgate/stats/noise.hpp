// Estimates noise from what is known beforehand and from the spread between runs.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "profgate/stats/change.hpp"

namespace profgate {

/// 0 for a figure so small that nothing measured it. The tests multiply figures, which must not underflow.
[[nodiscard]] inline double unless_negligible(double figure) { return std::abs(figure) < 1e-30 ? 0 : figure; }

/// One figure in each run of both sides.
struct RunValues {
  std::vector<double> base;
  std::vector<double> candidate;
};

/// A few runs say little about their own spread, so it is blended with the spread expected of the method.
class NoiseModel {
 public:
  /// For counts: exact unless the runs differ.
  NoiseModel() = default;
  /// `sample_cost` is 0 if nothing is sampled. `run_spread` is the standard deviation, as a fraction, that
  /// runs have apart from sampling.
  NoiseModel(double sample_cost, double run_spread);

  /// Scales the expected spread to that seen across many figures of the same runs.
  void calibrate(std::span<const RunValues> figures);
  [[nodiscard]] Change change(const RunValues& values) const;
  /// For a figure of which only the means are known.
  [[nodiscard]] Change change(double base, std::size_t base_runs, double candidate,
                              std::size_t candidate_runs) const;

 private:
  /// A sum of squared deviations in units of the expected variance.
  struct Scatter {
    double squares = 0;
    double degrees = 0;
  };
  [[nodiscard]] double expected_grain(double mean) const;
  [[nodiscard]] Scatter scatter(const RunValues& values) const;
  void set_grain(Change& change, Scatter seen) const;

  double sample_cost_ = 0;
  double run_spread_ = 1;
  double scale_ = 0;
  double prior_degrees_ = 0;
};

/// For runs made in pairs, whose figures are all above 0. Trims the pairs' ratios, so that a disturbed run
/// neither hides a change nor makes one. Needs at least two pairs.
[[nodiscard]] Change paired_change(const RunValues& values);

/// The drift that is most likely, given that functions thought to be unchanged became `ratio` times slower,
/// with that `variance` in its logarithm. `other_machine` is the chance beforehand that the machine differs.
/// A faster machine is never assumed: what looks like one may be an improvement.
[[nodiscard]] Drift estimate_drift(double ratio, double variance, double other_machine);

}  // namespace profgate
