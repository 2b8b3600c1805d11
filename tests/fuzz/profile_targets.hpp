#pragma once

#include <vector>

#include "fuzz/targets.hpp"

namespace profgate::fuzz {

/// One for each format in the readers' table, and one each for executables, dump and snapshots.
[[nodiscard]] std::vector<Target> profile_targets();

}  // namespace profgate::fuzz
