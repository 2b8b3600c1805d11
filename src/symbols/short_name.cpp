// Fits a long C++ name into a column.
#include <algorithm>
#include <array>

#include "profgate/symbols/name.hpp"
#include "profgate/util/text.hpp"
#include "symbols/name_syntax.hpp"

namespace profgate {
namespace {

constexpr std::string_view ellipsis = "...";

std::string first_characters(std::string_view text, std::size_t count) {
  return {text.begin(),
          std::ranges::find_if(text, [&](char c) { return starts_character(c) && count-- == 0; })};
}

/// The name as its author would write it: no inline namespaces, ABI tags or default template arguments.
std::string as_written(std::string_view text) {
  static constexpr auto noise =
      std::to_array<std::string_view>({"__cxx11::", "__1::", "(anonymous namespace)::"});
  static constexpr auto noisy_groups = std::to_array<std::string_view>(
      {", std::allocator<", ", std::char_traits<", ", std::default_delete<", ", std::less<", ", std::hash<",
       ", std::equal_to<", ", std::__1::allocator<", ", std::__1::char_traits<"});
  constexpr std::string_view long_string = "basic_string<char>";
  std::string result;
  while (!text.empty()) {
    const auto starts_text = [&](std::string_view prefix) { return text.starts_with(prefix); };
    if (const auto* word = std::ranges::find_if(noise, starts_text); word != noise.end()) {
      text.remove_prefix(word->size());
    } else if (text.starts_with("[abi:") || std::ranges::any_of(noisy_groups, starts_text)) {
      text.remove_prefix(text.find_first_of("[<"));
      text.remove_prefix(symbols::group_length(text));
    } else if (text.starts_with(" >")) {
      text.remove_prefix(1);
    } else {
      const auto token = text.substr(0, symbols::token_length(text));
      result += token;
      text.remove_prefix(token.size());
      if (result.ends_with(long_string)) {
        result.replace(result.size() - long_string.size(), long_string.size(), "string");
      }
    }
  }
  return result;
}

/// Keeps as many of the innermost scopes as fit.
std::string without_outer_scopes(std::string_view plain, std::size_t width) {
  const auto own = unqualified(plain);
  if (character_count(own) > width) {
    return width > ellipsis.size() ? first_characters(own, width - ellipsis.size()).append(ellipsis)
                                   : first_characters(own, width);
  }
  const auto room = std::min(plain.size(), width - std::min(width, ellipsis.size()));
  const auto scope = plain.find("::", plain.size() - room);
  return scope < plain.size() - own.size() ? std::string(ellipsis).append(plain.substr(scope))
                                           : std::string(own);
}

}  // namespace

std::string short_name(std::string_view symbol, std::size_t width) {
  auto text = demangle(symbol);
  const auto too_long = [&] { return character_count(text) > width; };
  if (too_long()) {
    text = as_written(text);
  }
  if (too_long()) {
    text = as_written(qualified_name(symbol));
  }
  if (too_long()) {
    text = as_written(plain_name(symbol));
  }
  return too_long() ? without_outer_scopes(text, width) : text;
}

}  // namespace profgate
