// gcov's "work" counts source lines, so it also moves when code is only wrapped differently, or given a call
// of its own. This finds the part of a change that comes from those weights and not from what was executed.
#pragma once

#include <span>
#include <vector>

#include "profgate/diff/comparison.hpp"

namespace profgate {

/// For each function, the part of its growth (of either sign) that is due to weights alone. All zeros unless
/// the metric is "work". `moves` are as from find_moves.
[[nodiscard]] Column growth_from_weights(const Comparison& comparison,
                                         std::span<const std::vector<PairId>> moves);

}  // namespace profgate
