#pragma once

#include "rules/judge/study.hpp"

namespace profgate::judging {

/// The table of functions and, in full detail, the flame graph.
[[nodiscard]] Breakdown break_down(const Scope& scope, const Study& study);

}  // namespace profgate::judging
