#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace profgate {

/// The indexes of the fewest costs that make up `share` (0 to 1) of their sum, costliest first.
[[nodiscard]] std::vector<std::uint32_t> working_set(std::span<const double> costs, double share);

}  // namespace profgate
