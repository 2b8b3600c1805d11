#pragma once

#include "profgate/model/profile.hpp"

namespace profgate {

/// Turns symbols into source functions: folds compiler clones and constructor variants into their function,
/// and drops the profiler's own cost. Doing it again changes nothing.
void normalise(Profile& profile);

}  // namespace profgate
