// Wildcards, told apart from the stars that belong to C++ names.
#pragma once

#include <string>
#include <string_view>

#include "profgate/util/text.hpp"

namespace profgate::language {

// In a compiled glob the wildcards are bytes that UTF-8 never uses, so '*' and '?' stand for themselves.
// Both count as is_identifier_part.
inline constexpr char any_text = '\xff';
inline constexpr char any_character = '\xfe';

/// The stars of "operator*" and "f(char*)" are no wildcards, nor is any character after a backslash.
[[nodiscard]] std::string compile_name_glob(std::string_view pattern);
/// A pattern without wildcards that compiles to `name`.
[[nodiscard]] std::string escape_name(std::string_view name);

[[nodiscard]] bool has_wildcard(std::string_view glob);
[[nodiscard]] bool glob_matches(std::string_view glob, std::string_view text);

[[nodiscard]] constexpr bool is_regex(std::string_view pattern) {
  return pattern.size() > 2 && pattern.starts_with('/') && pattern.ends_with('/');
}

/// The length of "operator<<" or its like if one starts at `at`, else 0. Its symbols are no brackets.
[[nodiscard]] std::size_t operator_length(std::string_view name, std::size_t at);

}  // namespace profgate::language
