// The tokenizer for gprof's text. It goes by white space, never by column: wide numbers push a row out of
// line, and web pages collapse spaces or swap them for no-break ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "profgate/util/text.hpp"

namespace profgate::readers::gprof_text {

/// As contains(), but faster where the first letter is a common one.
[[nodiscard]] inline bool has_text(std::string_view text, std::string_view part) {
  return !text.empty() && ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

/// The size in bytes of the blank that `text` starts or ends with, or 0. The bars of a Markdown table are
/// blanks.
[[nodiscard]] std::size_t blank_size(std::string_view text);
[[nodiscard]] std::size_t trailing_blank_size(std::string_view text);
/// A quick test that settles most characters; the others may or may not be blanks.
[[nodiscard]] constexpr bool is_surely_not_blank(char c) { return c > ' ' && c < '|'; }

[[nodiscard]] inline std::string_view without_trailing_blanks(std::string_view text) {
  for (std::size_t size = 1; size != 0 && !text.empty() && !is_surely_not_blank(text.back());) {
    size = text.back() == ' ' ? 1 : trailing_blank_size(text);
    text.remove_suffix(size);
  }
  return text;
}

/// `name` with one space for each run of blanks. The result may be a view of `buffer`.
[[nodiscard]] std::string_view with_plain_spaces(std::string_view name, std::string& buffer);

/// "12", "0.25" or "0,25".
struct Figure {
  double digits = 0;  ///< The value without its decimal mark.
  double scale = 1;   ///< 10 to the number of decimals.

  [[nodiscard]] double value() const { return digits / scale; }
  [[nodiscard]] bool has_decimals() const { return scale > 1; }
};

/// "40", "3/40" (calls, of all calls) or "1+150048" (calls from others, and from itself).
struct Count {
  std::int64_t calls = 0;  ///< unknown_calls if it overflowed in gprof.
  std::int64_t recursive = 0;
};

/// Walks the fields of one line. A method that finds something else than it wants consumes nothing.
class Fields {
 public:
  explicit Fields(std::string_view line) : next_(line.begin()), end_(line.end()) { skip_blanks(); }

  [[nodiscard]] bool at_end() const { return next_ == end_; }
  /// Starts at a field.
  [[nodiscard]] std::string_view rest() const { return {next_, end_}; }
  /// As rest(), without blanks at its end.
  [[nodiscard]] std::string_view text() const { return without_trailing_blanks(rest()); }
  /// Empty at the end of the line.
  std::string_view word();
  std::optional<Figure> figure();
  /// A figure that gprof worked out by division, so also "nan", "inf" or "100.00%", which are given as 0.
  std::optional<Figure> quotient();
  std::optional<Count> count();

 private:
  void skip_blanks() {
    const char* next = next_;
    for (std::size_t size = 1; size != 0; next += size) {
      next = std::find_if(next, end_, [](char c) { return c != ' '; });
      size = next == end_ || is_surely_not_blank(*next) ? 0 : blank_size({next, end_});
    }
    next_ = next;
  }
  /// If a field ends at `position`, moves on to the next one.
  bool end_field_at(const char* position) {
    if (position != end_ && *position != ' ' &&
        (is_surely_not_blank(*position) || blank_size({position, end_}) == 0)) {
      return false;
    }
    next_ = position;
    skip_blanks();
    return true;
  }

  const char* next_;
  const char* end_;
};

/// What a page or a log put before every line: a number, a time, a quotation mark.
class Margin {
 public:
  Margin() = default;
  /// `sample` is the margin of one line.
  explicit Margin(std::string_view sample);

  [[nodiscard]] Fields fields_of(std::string_view line) const;

 private:
  std::size_t words_ = 0;
  char closer_ = 0;  ///< Ends the margin even with no blank after it, as in "69:[1]".
};

/// A function's number in the call graph: "[4]", or "(4)" if it has no entry.
struct IndexNumber {
  std::uint32_t number = 0;  ///< Below 10 million.
  std::uint32_t size = 0;    ///< In bytes; 0 if the text does not end in one.
};
[[nodiscard]] inline IndexNumber trailing_index_number(std::string_view text) {
  if (!text.ends_with(']') && !text.ends_with(')')) {
    return {};
  }
  IndexNumber index{.size = 2};
  for (std::uint32_t unit = 1;
       index.size < text.size() && unit < 10'000'000 && is_digit(text[text.size() - index.size]);
       unit *= 10) {
    index.number += unit * static_cast<std::uint32_t>(text[text.size() - index.size++] - '0');
  }
  const bool is_closed =
      index.size > 2 && text[text.size() - index.size] == (text.ends_with(']') ? '[' : '(');
  return is_closed ? index : IndexNumber{};
}
[[nodiscard]] inline bool is_index_number(std::string_view word) {
  return trailing_index_number(word).size == word.size();
}

/// Breaks tables that were run together on one line into their rows.
[[nodiscard]] std::string unfold(std::string_view line);

}  // namespace profgate::readers::gprof_text
