#include "profgate/util/shell_word.hpp"

#include <algorithm>
#include <cctype>

#include "profgate/util/text.hpp"

namespace profgate {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("%+,-./:=@_", {&c, 1});
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) {
    return std::string(text);
  }
  std::string word = "'";
  for (const char c : text) {
    word += c == '\'' ? std::string_view(R"('\'')") : std::string_view(&c, 1);
  }
  return word + "'";
}

}  // namespace profgate
