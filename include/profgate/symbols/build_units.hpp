// How the source files of a program were compiled, from its debug information.
#pragma once

#include <vector>

#include "profgate/model/profile.hpp"
#include "profgate/symbols/executable.hpp"

namespace profgate {

/// Every unit, whether or not it ran.
[[nodiscard]] std::vector<BuildUnit> find_build_units(const Executable& executable);

}  // namespace profgate
