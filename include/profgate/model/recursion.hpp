// For profilers that count a recursive call's cost again at each depth.
#pragma once

#include "profgate/model/call_graph.hpp"

namespace profgate {

/// Limits the inclusive cost of each function in a cycle to that of the whole cycle, and raises any that is
/// below its self cost. The profile has one run, with measured edge costs; `components` are its own.
void bound_cycles(Profile& profile, const Components& components);

}  // namespace profgate
