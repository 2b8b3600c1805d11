// The dynamic loader's work before a program starts, which grows with the environment: about 500
// instructions for each variable.
#pragma once

#include "profgate/model/profile.hpp"

namespace profgate {

class Comparison;

/// For each pair, its growth if only that start-up runs it. Empty without exact counts and a call graph, or
/// if the sides were interleaved, and so had one environment.
[[nodiscard]] Column growth_in_loader_start(const Comparison& comparison);

}  // namespace profgate
