// Finds where the level of a series changes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace profgate {

struct ChangePoint {
  std::size_t index = 0;     ///< The first value of the new level.
  std::size_t previous = 0;  ///< The last value of the old level; index - 1 unless values are missing.
  double before = 0;         ///< The levels next to the change.
  double after = 0;
  /// The chance that noise alone makes so clear a step anywhere in the series; 0 if the step is certain.
  double p_value = 0;
};

enum class Repeatability {
  exact,    ///< Counts that repeat from run to run, so a single value can prove a step.
  noisy,    ///< Timings, which repeat only by chance or through a coarse clock.
  unknown,  ///< Taken as exact if the values hold their levels exactly.
};

struct ChangePointOptions {
  /// The accepted chance of a false change point in one series. Divide it among series tested together.
  double significance = 0.01;
  Repeatability repeatability = Repeatability::unknown;
};

/// In order of index. NaN marks a missing value. In a noisy series a new level needs three values, and a
/// gradual drift is no change point. Takes O(n log n) time.
[[nodiscard]] std::vector<ChangePoint> find_change_points(std::span<const double> values,
                                                          const ChangePointOptions& options = {});

/// The middle value; 0 if there are none.
[[nodiscard]] double median_level(std::span<const double> values);

/// The standard deviation of one value, from successive differences, so that steps and spikes hardly count.
[[nodiscard]] double noise_level(std::span<const double> values);

}  // namespace profgate
