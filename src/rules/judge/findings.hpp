// Fills in a Finding: its figures, its function, and where in the program that is.
#pragma once

#include <string>

#include "rules/judge/figure.hpp"

namespace profgate::judging {

/// Relative to the source root of the side that `profile` belongs to, if the file lies within it.
[[nodiscard]] Location locate(const Scope& scope, const Profile& profile, std::string_view file,
                              std::uint32_t line);
/// Where the function starts.
[[nodiscard]] Location locate(const Scope& scope, const Comparison& comparison, PairId id);

/// A finding with its status, limit and figures.
[[nodiscard]] Finding finding_for(const Scope& scope, const Figure& figure, const Breach& breach,
                                  std::string rule);

/// Adds the function's names and its first line.
void name_function(Finding& finding, const Scope& scope, const Comparison& comparison, PairId id);
/// Adds the lines that grew, the hot path and the suspect. What one study lacks, it borrows from another.
void trace_function(Finding& finding, const Scope& scope, const Studies& studies, const Study& study,
                    PairId id, std::span<const PairId> members);

}  // namespace profgate::judging
