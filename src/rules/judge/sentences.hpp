// Says in words how a cost changed.
#pragma once

#include <string>

#include "profgate/diff/analysis.hpp"

namespace profgate::judging {

/// The function's name for use in a sentence.
[[nodiscard]] std::string name_in_sentence(const Comparison& comparison, PairId id);
/// "109,457 -> 578,863"
[[nodiscard]] std::string from_to(const BeforeAfter& values, std::string_view unit);
/// A sentence: whether its calls or its cost per call changed.
[[nodiscard]] std::string what_changed(const Analysis& analysis, PairId id);
/// A sentence: how the culprit raises or lowers the cost of the cause's members.
[[nodiscard]] std::string what_changed(const Analysis& analysis, const Cause& cause);

}  // namespace profgate::judging
