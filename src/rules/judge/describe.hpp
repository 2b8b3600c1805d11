// Puts what the analysis found into the words and fields of a Finding.
#pragma once

#include <string>

#include "rules/judge/figure.hpp"

namespace profgate::judging {

/// Relative to the source root of the side that `profile` belongs to, if the file lies within it.
[[nodiscard]] Location locate(const Scope& scope, const Profile& profile, std::string_view file,
                              std::uint32_t line);
/// Where the function starts.
[[nodiscard]] Location locate(const Scope& scope, const Comparison& comparison, PairId id);

/// The function's name for use in a sentence.
[[nodiscard]] std::string name_in_sentence(const Comparison& comparison, PairId id);
/// "109,457 -> 578,863"
[[nodiscard]] std::string from_to(const BeforeAfter& values, std::string_view unit);
/// A sentence: whether its calls or its cost per call changed.
[[nodiscard]] std::string what_changed(const Analysis& analysis, PairId id);
/// A sentence: how the culprit raises or lowers the cost of the cause's members.
[[nodiscard]] std::string what_changed(const Analysis& analysis, const Cause& cause);

/// A finding with its status, limit and figures.
[[nodiscard]] Finding finding_for(const Scope& scope, const Figure& figure, const Breach& breach,
                                  std::string rule);

/// Adds the function's names and its first line.
void name_function(Finding& finding, const Scope& scope, const Comparison& comparison, PairId id);
/// Adds the lines that grew, the hot path and the suspect. A study without a call graph borrows another's.
void trace_function(Finding& finding, const Scope& scope, const Studies& studies, const Study& study,
                    PairId id, std::span<const PairId> members);

/// Sentences: the renames and moves that a plain diff would have shown as regressions.
[[nodiscard]] std::vector<std::string> harmless_changes(const Study& study,
                                                        std::span<const Finding> findings);

}  // namespace profgate::judging
