#pragma once

#include <string>
#include <string_view>

#include "profgate/util/text.hpp"

namespace profgate {

/// Percent-encodes all but ASCII letters, digits, "-._~" and the characters in `kept`.
[[nodiscard]] inline std::string percent_encoded(std::string_view text, std::string_view kept = {}) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (is_letter || is_digit(c) || contains("-._~", {&c, 1}) || contains(kept, {&c, 1})) {
      encoded += c;
    } else {
      const auto byte = static_cast<unsigned char>(c);
      encoded += {'%', digits[byte / 16], digits[byte % 16]};
    }
  }
  return encoded;
}

}  // namespace profgate
