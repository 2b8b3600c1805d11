// Adds up the objects of one run.
#pragma once

#include <span>

#include "profgate/model/profile.hpp"
#include "readers/gcov/object.hpp"

namespace profgate::readers::gcov {

/// The functions, costs, flow graphs and lines of one run. Copies of a function are those with the same
/// symbol and source file; no execution is counted in two of them.
[[nodiscard]] Profile merge_objects(std::span<const ObjectCounts> objects);

}  // namespace profgate::readers::gcov
