// Stores a run's exact counts as their differences from those of a base, which are small even where every
// count has changed.
#pragma once

#include <string>
#include <string_view>

#include "profgate/model/evidence.hpp"

namespace profgate::history {

/// Sets the counts to 0, and returns them. The result is short if the functions have the same ids in `base`.
[[nodiscard]] std::string take_counts(Evidence& evidence, const Evidence& base);
/// Puts them back. Throws protozero::exception if there are too few.
void restore_counts(Evidence& evidence, const Evidence& base, std::string_view counts);

}  // namespace profgate::history
