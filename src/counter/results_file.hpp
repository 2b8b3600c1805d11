// Carries counts from the tracing process to its parent. Both are one program, so raw bytes will do.
#pragma once

#include <cstdint>
#include <string>

#include "profgate/counter/counter.hpp"

namespace profgate::counter {

/// `order` is its place among the run's images, from 0.
void write_image(int file, std::uint64_t order, ImageCounts image);
/// Must come last.
void write_ending(int file, std::string unsupported, bool randomised);

/// All but `process`. If the ending is missing, the run is unsupported.
[[nodiscard]] CountedRun read_results(int file);

}  // namespace profgate::counter
