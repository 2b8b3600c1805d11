// Small, locale-free operations on text.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profgate {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
/// A letter, a digit, '_', '$' or any byte beyond ASCII.
[[nodiscard]] constexpr bool is_identifier_part(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}
/// False for the later bytes of a UTF-8 sequence.
[[nodiscard]] constexpr bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80;
}
[[nodiscard]] constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

[[nodiscard]] std::string_view trim(std::string_view text);
/// Of ASCII letters only.
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::size_t character_count(std::string_view utf8);
/// Keeps empty fields.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
[[nodiscard]] std::string join(std::span<const std::string> parts, std::string_view separator);
/// What follows the last slash or backslash.
[[nodiscard]] std::string_view base_name(std::string_view path);
/// All before base_name().
[[nodiscard]] std::string_view folder_of(std::string_view path);
/// How many trailing path components two paths share.
[[nodiscard]] std::size_t shared_path_suffix(std::string_view a, std::string_view b);

// Each needs the whole text to be the number.
[[nodiscard]] std::optional<std::uint64_t> parse_u64(std::string_view text, int base = 10);
[[nodiscard]] std::optional<std::int64_t> parse_i64(std::string_view text);
/// Finite values only.
[[nodiscard]] std::optional<double> parse_double(std::string_view text);

/// Drops bytes that are not valid UTF-8.
[[nodiscard]] std::string valid_utf8(std::string_view text);
/// Valid UTF-8 on one line: control characters, direction overrides and non-characters become '?'.
[[nodiscard]] std::string printable(std::string_view text);
/// A short, printable piece of bad input in single quotes, for an error message.
[[nodiscard]] std::string excerpt(std::string_view text);
/// Marks a name, path or command inside a sentence by putting it in backticks. Its own backticks become
/// apostrophes, so a report can split any sentence at them.
[[nodiscard]] std::string as_code(std::string_view name);

/// The choice that `word` is most likely a misspelling of, if any is close.
[[nodiscard]] std::optional<std::string_view> nearest_spelling(std::string_view word,
                                                               std::span<const std::string_view> choices);

}  // namespace profgate
