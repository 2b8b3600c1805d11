// A count of source lines also grows when code is only wrapped differently, given a call of its own, or
// written with branches that the optimiser merges. This finds the growth that may be no more than that.
#pragma once

#include <span>
#include <vector>

#include "profgate/attribute/attribution.hpp"

namespace profgate {

/// For each function; a move's share stands with the member that grew most. Unless the comparison counts
/// source lines, only another C library leaves growth unproven. `moves` are as from find_moves.
[[nodiscard]] std::vector<Unproven> find_unproven(const Comparison& comparison,
                                                  std::span<const std::vector<PairId>> moves);

}  // namespace profgate
