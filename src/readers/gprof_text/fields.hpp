// The tokenizer for gprof's text. It goes by white space, never by column: wide numbers push a row out of
// line, and web pages collapse spaces or swap them for no-break ones.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "profgate/util/text.hpp"

namespace profgate::readers::gprof_text {

/// The size in bytes of the blank that `text` starts with, or 0. The bars of a Markdown table are blanks.
[[nodiscard]] std::size_t blank_size(std::string_view text);
/// Without blanks at either end.
[[nodiscard]] std::string_view strip(std::string_view text);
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
  /// Empty at the end of the line.
  std::string_view word();
  std::optional<Figure> figure();
  /// A figure that gprof worked out by division, so also "nan", "inf" or "100.00%", which are given as 0.
  std::optional<Figure> quotient();
  std::optional<Count> count();

 private:
  void skip_blanks();
  /// If a field ends at `position`, moves on to the next one.
  bool end_field_at(const char* position);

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

/// The n of "[n]" or "(n)".
[[nodiscard]] std::optional<std::uint32_t> index_number(std::string_view word);

/// Breaks tables that were run together on one line into their rows.
[[nodiscard]] std::string unfold(std::string_view line);

}  // namespace profgate::readers::gprof_text
