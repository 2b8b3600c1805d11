#pragma once

#include <vector>

#include "profgate/diff/side.hpp"

namespace profgate {

/// Self costs, such as each run's, with those of library functions passed up the call graph to the nearest
/// user code, in proportion to the measured edge costs. What no user code asked for stays at the library's
/// root.
[[nodiscard]] std::vector<Column> charge_library_cost(const CallGraph& graph, std::size_t metric,
                                                      const std::vector<bool>& library,
                                                      std::vector<Column> runs);

}  // namespace profgate
