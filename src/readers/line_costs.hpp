#pragma once

#include <vector>

#include "profgate/model/profile.hpp"

namespace profgate::readers {

/// Sorts `lines[first...]` by function, file and line, and adds up the entries that share all three.
void merge_equal_lines(std::vector<LineCost>& lines, std::size_t first = 0);

}  // namespace profgate::readers
