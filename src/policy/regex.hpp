// The /regex/ form of a pattern. Keeps RE2 in one source file.
#pragma once

#include <functional>
#include <string_view>

namespace profgate::language {

/// Whether the expression is found anywhere in a text.
using Regex = std::function<bool(std::string_view)>;

/// `pattern` includes its slashes. Throws an Error without a position if it is bad.
[[nodiscard]] Regex compile_regex(std::string_view pattern);

}  // namespace profgate::language
