#include "policy/glob.hpp"

#include <algorithm>
#include <array>

#include "profgate/util/text.hpp"

namespace profgate::language {
namespace {

/// Whether a star in brackets stands for a whole argument, as in "Box<*>", "f(int, *)" and "f(std::*)". It
/// does not in "f(char*)" and "f(void (*)(int))".
bool stands_for_argument(std::string_view before, std::string_view after) {
  before = trim(before);
  after = trim(after);
  if (after.empty() || !contains("(<,:", before.substr(before.size() - 1)) ||
      !contains(")>,", after.substr(0, 1))) {
    return false;
  }
  const auto declarator = after.starts_with(")(") || after.starts_with(") [");
  return !declarator || before.ends_with(',');
}

/// As in "char** make<int>()".
bool ends_return_type(std::string_view after) {
  constexpr std::size_t longest_declarator = 8;
  const auto end = after.substr(0, longest_declarator).find_first_not_of("*&");
  return end != std::string_view::npos && after[end] == ' ';
}

bool starts_word(std::string_view name, std::size_t at, std::string_view word) {
  return (at == 0 || !is_identifier_part(name[at - 1])) && name.substr(at).starts_with(word);
}

bool starts_conversion(std::string_view name, std::size_t at) {
  return starts_word(name, at, "operator ") && !starts_word(name, at, "operator new") &&
         !starts_word(name, at, "operator delete") && !starts_word(name, at, "operator *");
}

}  // namespace

std::size_t operator_length(std::string_view name, std::size_t at) {
  constexpr std::string_view keyword = "operator";
  static constexpr std::array<std::string_view, 14> symbols{"->*", "<=>", "<<=", ">>=", "()", "[]", "->",
                                                            "<<",  ">>",  "<=",  ">=",  "<",  ">",  "*"};
  if (name[at] != 'o' || !starts_word(name, at, keyword)) {
    return 0;
  }
  for (const auto symbol : symbols) {
    if (name.substr(at + keyword.size()).starts_with(symbol)) {
      return keyword.size() + symbol.size();
    }
  }
  return 0;
}

std::string compile_name_glob(std::string_view pattern) {
  std::string glob;
  std::size_t depth = 0;
  bool in_conversion = false;  // "operator char const*"
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    const auto after = pattern.substr(i + 1);
    if (const std::size_t length = operator_length(pattern, i); length != 0) {
      glob += pattern.substr(i, length);
      i += length - 1;
    } else if (c == '\\' && !after.empty() && contains("\\*?/", after.substr(0, 1))) {
      glob += pattern[++i];
    } else if (c == '*') {
      const bool wild = depth > 0 ? stands_for_argument(pattern.substr(0, i), after)
                                  : i == 0 || !(in_conversion || ends_return_type(after));
      glob += wild ? any_text : c;
    } else {
      in_conversion = in_conversion || (c == 'o' && starts_conversion(pattern, i));
      depth += c == '(' || c == '<' ? 1 : 0;
      depth -= (c == ')' || c == '>') && depth > 0 ? 1 : 0;
      glob += c == '?' ? any_character : c;
    }
  }
  return glob;
}

std::string escape_name(std::string_view name) {
  if (!is_regex(name) && compile_name_glob(name) == name) {
    return std::string(name);
  }
  std::string pattern;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (contains("\\*?", name.substr(i, 1)) || (i == 0 && name[i] == '/')) {
      pattern += '\\';
    }
    pattern += name[i];
  }
  return pattern;
}

bool has_wildcard(std::string_view glob) {
  return std::ranges::any_of(glob, [](char c) { return c == any_text || c == any_character; });
}

bool glob_matches(std::string_view glob, std::string_view text) {
  // Only the latest star ever needs to take more text.
  std::size_t after_star = 0;
  std::size_t star_end = 0;
  std::size_t g = 0;
  for (std::size_t t = 0; t < text.size();) {
    if (g < glob.size() && glob[g] == any_text) {
      after_star = ++g;
      star_end = t;
      if (g == glob.size()) {
        return true;
      }
    } else if (g < glob.size() && (glob[g] == text[t] || glob[g] == any_character)) {
      ++g;
      ++t;
    } else if (after_star != 0) {
      g = after_star;
      t = ++star_end;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of(any_text, g) == std::string_view::npos;
}

}  // namespace profgate::language
