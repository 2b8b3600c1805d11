// Decides what two sides have in common, and refuses data that would mislead.
#pragma once

#include <string>
#include <vector>

#include "rules/judge/study.hpp"

namespace profgate::judging {

/// One study for each profiler that both sides used, exact ones first. Throws if the sides share no figure
/// or cannot be trusted; lesser doubts are added to `warnings`.
[[nodiscard]] Studies open_studies(const Scope& scope, std::vector<std::string>& warnings);

/// Sentences: why this study, though usable, cannot support a pass.
[[nodiscard]] std::vector<std::string> doubts_about(const Study& study);

}  // namespace profgate::judging
