// Says what changed in a function.
#pragma once

#include <string>
#include <string_view>

#include "profgate/attribute/blame.hpp"

namespace profgate::report {

/// Demangled, without parameters, and marked as code.
[[nodiscard]] std::string name_in_sentence(std::string_view symbol);
/// "1,000 -> 2,000".
[[nodiscard]] std::string from_to(const BeforeAfter& values, std::string_view unit);
/// Completes a sentence whose subject is the culprit.
[[nodiscard]] std::string what_changed(const Blame& blame);

/// A function that is only ever inlined may be known by its name alone, without its parameters.
[[nodiscard]] bool is_same_name(std::string_view symbol, std::string_view other);
/// "`-O3` became `-O0`, for `lz4.c`".
[[nodiscard]] std::string settings_words(const SettingsChange& change);

}  // namespace profgate::report
