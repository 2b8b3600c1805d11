// Counts do not depend on what else the machine does, so the two sides of a comparison need not take turns.
#pragma once

#include <functional>

#include "profgate/model/evidence.hpp"

namespace profgate::record {

/// Whether the machine has room for two such runs at once, and they are long enough for that to matter.
[[nodiscard]] bool gain_by_overlap(const ProcessUsage& first, const ProcessUsage& second);

/// Calls `work` for the sides 0 and 1 at once. False if a command failed, as it may have only for lack of
/// memory, or since it has side effects.
[[nodiscard]] bool succeeds_on_both_sides(const std::function<void(std::size_t)>& work);

}  // namespace profgate::record
