// Reads the lines of callgrind and cachegrind files.
#pragma once

#include <span>

#include "profgate/model/profile.hpp"
#include "profgate/util/input.hpp"

namespace profgate::readers::callgrind {

/// Adds up every part of every file into one run. Throws if a part is cut short or contradicts its totals.
[[nodiscard]] Profile parse_process(std::span<const Input* const> files);

}  // namespace profgate::readers::callgrind
