// Text and tables as every human-readable format receives them.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace profgate::report {

/// A hint for colour. The words must carry the meaning without it.
enum class Tone { plain, strong, dim, good, doubt, bad };

struct Phrase {
  std::string text;  ///< A sentence: untrusted plain text, with names in backticks (see as_code).
  Tone tone = Tone::plain;
  std::string link{};  ///< An address, or empty.
};

struct Table {
  struct Heading {
    std::string title;
    bool numeric = false;  ///< Aligned right.
  };
  std::vector<Heading> headings;
  std::vector<std::vector<Phrase>> rows{};  ///< Each has a phrase for every heading.

  /// Removes the columns in which no row has any text.
  void drop_empty_columns();
};

struct SentencePart {
  std::string text;
  bool is_code = false;
};
/// The printable, non-empty parts of a sentence; code and prose alternate.
[[nodiscard]] std::vector<SentencePart> sentence_parts(std::string_view sentence);
/// A sentence on one printable line, without its backticks.
[[nodiscard]] std::string plain_text(std::string_view sentence);

/// At most `bytes` bytes (3 or more) of valid UTF-8, ending in "..." if it was cut.
[[nodiscard]] std::string clip(std::string_view text, std::size_t bytes);
[[nodiscard]] std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// A function's name for a sentence: at most `width` characters, in backticks.
[[nodiscard]] std::string function_code(std::string_view name, std::size_t width = 60);
/// "a, b and 10 more", with `words` for each of the first `most` of `count` items.
[[nodiscard]] std::string first_few(std::size_t count, std::size_t most,
                                    const std::function<std::string(std::size_t)>& words,
                                    std::string_view joint = ", ");
/// "3 more findings left out".
[[nodiscard]] std::string left_out(std::size_t count, std::string_view noun);

}  // namespace profgate::report
