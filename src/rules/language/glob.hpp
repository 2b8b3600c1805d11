// Wildcards, told apart from the stars that belong to C++ names.
#pragma once

#include <string>
#include <string_view>

namespace profgate::language {

// In a compiled glob the wildcards are bytes that UTF-8 never uses, so '*' and '?' stand for themselves.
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

/// Part of an identifier, or a compiled wildcard.
[[nodiscard]] constexpr bool is_word_character(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// The length of "operator<<" or its like if one starts at `at`, else 0. Its symbols are no brackets.
[[nodiscard]] std::size_t operator_length(std::string_view name, std::size_t at);

}  // namespace profgate::language
