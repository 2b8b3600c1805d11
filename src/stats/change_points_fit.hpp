// Fits a series as level segments under autocorrelated noise.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace profgate::change_points {

/// Fewer values than this on another level are a spike.
inline constexpr std::size_t least_segment = 3;

struct Cut {
  std::size_t index;
  double p_value;  ///< Allows for the search over all positions.
  bool abrupt;     ///< False where the cut only follows a gradual change.
};

/// The cuts of the most likely model, in order, where each cut must earn its place at `significance`.
/// `values` has room for two segments, no spikes and no gaps, and `least_noise` is above 0.
[[nodiscard]] std::vector<Cut> fit_levels(std::span<const double> values, double significance,
                                          double least_noise);

}  // namespace profgate::change_points
