// Finds the functions between which cost may have moved: by inlining, extraction, a tail call or replacement.
#pragma once

#include <span>
#include <vector>

#include "attribute/inferred_callers.hpp"

namespace profgate {

/// Groups of two or more functions whose costs must be judged as a sum. `movers` are the functions whose
/// cost changed enough to matter, largest change first.
[[nodiscard]] std::vector<std::vector<PairId>> find_moves(const Comparison& comparison,
                                                          std::span<const PairId> movers,
                                                          const FlowChanges& changes,
                                                          const InferredCallers& inferred);

}  // namespace profgate
