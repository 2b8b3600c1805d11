#include "symbols/name_syntax.hpp"

#include <algorithm>
#include <array>

#include "profgate/util/text.hpp"

namespace profgate::symbols {
namespace {

/// What follows the word "operator". Longest first.
std::size_t sign_length(std::string_view text) {
  static constexpr auto signs = std::to_array<std::string_view>(
      {" delete[]", " new[]", "\"\" ", "<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=", ">=", "->",
       "==",        "!=",     "&&",    "||",  "++",  "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^="});
  // LLVM writes operator< with template arguments as "operator<<int>".
  if (text.size() > 2 && text.starts_with("<<") && is_identifier_part(text[2])) {
    return 1;
  }
  const auto* sign = std::ranges::find_if(signs, [&](std::string_view s) { return text.starts_with(s); });
  if (sign != signs.end()) {
    return sign->size();
  }
  return !text.empty() && contains("<>+-*/%&|^~!=,", text.substr(0, 1)) ? 1 : 0;
}

std::size_t bracket_length(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if ((c == ')' || c == ']' || c == '}') && --depth == 0) {
      return i + 1;
    }
  }
  return text.size();
}

/// Template arguments can hold "<" and ">" that are no brackets: "(N)<(3)", "(N)>=(3)", "&operator>", "->".
std::size_t angle_length(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t i = 0; i < text.size();) {
    const auto rest = text.substr(i);
    const char c = rest.front();
    const char next = rest.size() > 1 ? rest[1] : '\0';
    if (c == '(' || c == '[' || c == '{') {
      i += bracket_length(rest);
      while (text.substr(i).starts_with('<')) {
        ++i;
      }
    } else if ((c == '-' && next == '>') || ((c == '>' || c == '<') && next == '=')) {
      i += 2;
    } else if (c == '>' && --depth == 0) {
      return i + 1;
    } else {
      depth += c == '<' ? 1 : 0;
      i += is_identifier_part(c) ? token_length(rest) : 1;
    }
  }
  return text.size();
}

}  // namespace

std::string_view without_version(std::string_view symbol) {
  for (const std::string_view stub : {"$plt", "$pltgot"}) {
    if (symbol.size() > stub.size() && symbol.ends_with(stub)) {
      return symbol.substr(0, symbol.size() - stub.size());
    }
  }
  const auto at = symbol.find('@');
  if (at == std::string_view::npos || at == 0 || symbol.starts_with('?')) {
    return symbol;
  }
  const auto version = symbol.substr(at + (symbol.substr(at).starts_with("@@") ? 2 : 1));
  const bool is_version =
      version == "plt" ||
      (!version.empty() && version.front() >= 'A' && version.front() <= 'Z' &&
       std::ranges::all_of(version, [](char c) { return is_identifier_part(c) || c == '.' || c == '@'; }));
  return is_version ? symbol.substr(0, at) : symbol;
}

std::size_t token_length(std::string_view text) {
  const auto word =
      static_cast<std::size_t>(std::ranges::find_if_not(text, is_identifier_part) - text.begin());
  if (constexpr std::string_view keyword = "operator"; word == keyword.size() && text.starts_with(keyword)) {
    return word + sign_length(text.substr(word));
  }
  return std::max<std::size_t>(word, 1);
}

std::size_t group_length(std::string_view text) {
  return text.starts_with('<') ? angle_length(text) : bracket_length(text);
}

}  // namespace profgate::symbols
