#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace profgate {

/// The indexes of the values, from the largest down; equal ones keep their order. Takes linear time.
[[nodiscard]] std::vector<std::uint32_t> largest_first(std::span<const double> values);

}  // namespace profgate
