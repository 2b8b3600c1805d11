// How the source files of a program were compiled, from its debug information.
#pragma once

#include <string>
#include <vector>

#include "profgate/model/profile.hpp"

namespace profgate {

/// Every unit, whether or not it ran. None for a script.
[[nodiscard]] std::vector<BuildUnit> find_build_units(const std::string& program);

}  // namespace profgate
