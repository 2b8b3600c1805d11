// Each function's cost with its callees, from the cost of each call.
#pragma once

#include <vector>

#include "profgate/model/profile.hpp"

namespace profgate::counter {

/// Fills Profile::inclusive, for a profile of one run whose edges count a cost again at each depth of
/// recursion, and whose edges from a function to itself cost nothing. The figures are exact, except that
/// functions which call each other get an upper bound: at most the cost of their whole cycle. The edges
/// and call sites among those are cut down to match.
void add_inclusive_costs(Profile& profile);

/// Multiplies each edge's cost in one metric by its factor, to a whole number. Call sites follow the main
/// metric.
void scale_edges(Profile& profile, std::size_t metric, const Column& factors);

/// For a metric that is counted only where it happens: callers share it as they share the callee's
/// instructions.
void estimate_by_instructions(Profile& profile, std::size_t metric);

}  // namespace profgate::counter
