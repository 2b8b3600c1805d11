#include "symbols/compiler_name.hpp"

#include <algorithm>

#include "profgate/util/text.hpp"
#include "symbols/executable_formats.hpp"

namespace profgate::symbols {
namespace {

/// The first `parts` numbers of the version that starts the text.
std::string leading_version(std::string_view text, int parts) {
  return {text.begin(),
          std::ranges::find_if(text, [&](char c) { return c == '.' ? --parts == 0 : !is_digit(c); })};
}

}  // namespace

// GCC: (Debian 12.2.0-14) 12.2.0
// Debian clang version 19.1.7 (3~deb12u1)
// The start-up files come first, and GCC built them whatever built the program.
std::string compiler_from_comment(std::string_view comment) {
  constexpr std::string_view clang = "clang version ";
  if (const auto at = comment.find(clang); at != std::string_view::npos) {
    return "clang " + leading_version(comment.substr(at + clang.size()), 1);
  }
  const auto gcc = table_string(comment, comment.rfind("GCC: "));
  const auto version = gcc.find(") ");
  return version == std::string_view::npos ? "" : "gcc " + leading_version(gcc.substr(version + 2), 2);
}

// GNU C++17 12.2.0 -mtune=generic -g -O2
// Debian clang version 19.1.7 (3~deb12u1)
std::string compiler_from_producer(std::string_view producer) {
  const auto words = split(producer, ' ');
  if (words.size() > 2 && words[0] == "GNU" && words[1] != "AS") {
    return "gcc " + leading_version(words[2], 2);
  }
  return compiler_from_comment(producer);
}

}  // namespace profgate::symbols
