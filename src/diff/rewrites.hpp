// gcov counts branches before the optimiser merges them, so a `switch` written as a chain of `||`, or a
// condition moved into an inline function, is more "work" and the same machine code. A new test is more work
// too, and counts cannot tell the two apart. This finds the growth that may be of the first kind.
#pragma once

#include <span>

#include "profgate/diff/comparison.hpp"

namespace profgate {

/// All of `growth` if the function was edited, loops and is called no more than before, takes its old paths
/// as often, and grew by only a few lines for each pass through it; else 0.
[[nodiscard]] double growth_from_rewrite(const Comparison& comparison, PairId id, double growth);

/// Whether the optimiser can be believed to undo so much in one change.
[[nodiscard]] bool may_be_optimised_away(const Comparison& comparison, std::span<const double> growths);

}  // namespace profgate
