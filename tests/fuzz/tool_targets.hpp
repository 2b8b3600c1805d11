#pragma once

#include <vector>

#include "fuzz/targets.hpp"

namespace profgate::fuzz {

/// For what profgate reads while it sets up and runs a measurement: a project's files, commands, and what
/// they print.
[[nodiscard]] std::vector<Target> tool_targets();

}  // namespace profgate::fuzz
