#include "readers/gprof_text/fields.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "profgate/model/profile.hpp"

namespace profgate::readers::gprof_text {
namespace {

/// No-break, figure, thin, narrow, en, em, zero-width and ideographic spaces, and the byte order mark.
constexpr std::array<std::string_view, 9> wide_blanks{"\u00a0", "\u2007", "\u2009", "\u202f", "\u2002",
                                                      "\u2003", "\u200b", "\u3000", "\ufeff"};
constexpr char latin1_no_break_space = '\xa0';
constexpr std::ptrdiff_t most_digits = 24;

constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

std::size_t wide_blank_size(std::string_view text) {
  const auto* found =
      std::ranges::find_if(wide_blanks, [&](std::string_view blank) { return text.starts_with(blank); });
  return found == wide_blanks.end() ? 0 : found->size();
}

/// In UTF-8, the byte of Latin-1's no-break space also ends letters such as a-grave.
bool continues_letter(const char* start, const char* position) {
  return *position == latin1_no_break_space && position != start && !is_ascii(position[-1]) &&
         position[-1] != latin1_no_break_space;
}

/// Whether there is a control character, a byte beyond ASCII, or two spaces in a row. Blocks of a fixed size
/// let the compiler test many bytes at once.
bool may_have_odd_blanks(std::string_view name) {
  constexpr std::size_t block = 16;
  const auto test = [](const char* start, std::size_t size) {
    unsigned char odd = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const auto least_plain = static_cast<signed char>(start[i] == ' ' ? '!' : ' ');
      odd |= static_cast<unsigned char>(static_cast<signed char>(start[i + 1]) < least_plain);
    }
    return odd != 0;
  };
  if (name.size() <= block) {
    return !name.empty() && test(name.begin(), name.size() - 1);
  }
  for (std::size_t at = 0; at + 1 < name.size(); at += block) {
    if (test(name.begin() + std::min(at, name.size() - block - 1), block)) {
      return true;
    }
  }
  return false;
}

/// Reads the digits at `next`. A count that gprof wrapped, to below 0 or near 2^64, gives unknown_calls.
std::optional<std::int64_t> scan_count(const char*& next, const char* end) {
  const bool negative = next != end && *next == '-';
  const char* start = next += negative ? 1 : 0;
  std::uint64_t value = 0;
  for (; next != end && is_digit(*next); ++next) {
    value = value * 10 + static_cast<std::uint64_t>(*next - '0');
  }
  if (next == start) {
    return std::nullopt;
  }
  return negative || next - start > 18 ? unknown_calls : static_cast<std::int64_t>(value);
}

bool starts_with_decimals(Fields fields, int wanted) {
  for (; wanted > 0; --wanted) {
    if (!fields.figure().value_or(Figure{}).has_decimals()) {
      return false;
    }
  }
  return true;
}

bool starts_heading(Fields fields) {
  using Words = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Words, 11> headings{{{"Flat", "profile:"},
                                            {"Each", "sample"},
                                            {"%", "cumulative"},
                                            {"%", "the"},
                                            {"Call", "graph"},
                                            {"granularity:", "each"},
                                            {"index", "%"},
                                            {"index", "%time"},
                                            {"Index", "by"},
                                            {"called/total", "children"},
                                            {"Copyright", "(C)"}}};
  const auto first = fields.word();
  return std::ranges::find(headings, Words(first, fields.word())) != headings.end();
}

}  // namespace

std::size_t blank_size(std::string_view text) {
  if (text.empty()) {
    return 0;
  }
  if (is_space(text[0]) || text[0] == '|' || text[0] == latin1_no_break_space) {
    return 1;
  }
  return is_ascii(text[0]) ? 0 : wide_blank_size(text);
}

std::size_t trailing_blank_size(std::string_view text) {
  if (text.empty() || is_ascii(text.back())) {
    return !text.empty() && (is_space(text.back()) || text.back() == '|') ? 1 : 0;
  }
  const auto* found =
      std::ranges::find_if(wide_blanks, [&](std::string_view blank) { return text.ends_with(blank); });
  if (found != wide_blanks.end()) {
    return found->size();
  }
  return text.back() == latin1_no_break_space && !continues_letter(text.begin(), &text.back()) ? 1 : 0;
}

std::string_view with_plain_spaces(std::string_view name, std::string& buffer) {
  if (!may_have_odd_blanks(name)) {
    return name;
  }
  buffer.clear();
  for (const char* next = name.begin(); next != name.end();) {
    const bool is_letter = *next == '|' || continues_letter(name.begin(), next);
    const std::size_t blank = is_letter ? 0 : blank_size({next, name.end()});
    if (blank == 0 || !buffer.ends_with(' ')) {
      buffer += blank == 0 ? *next : ' ';
    }
    next += std::max<std::size_t>(blank, 1);
  }
  return buffer;
}

std::string_view Fields::word() {
  const char* start = next_;
  const char* end = start;
  while ((end != end_ && continues_letter(start, end)) || !end_field_at(end)) {
    ++end;
  }
  return {start, end};
}

std::optional<Figure> Fields::figure() {
  Figure figure;
  const char* next = next_;
  const char* limit = next + std::min(end_ - next, most_digits);
  for (; next != limit && is_digit(*next); ++next) {
    figure.digits = figure.digits * 10 + (*next - '0');
  }
  if (limit - next > 1 && (*next == '.' || *next == ',') && is_digit(next[1])) {
    for (++next; next != limit && is_digit(*next); ++next) {
      figure.digits = figure.digits * 10 + (*next - '0');
      figure.scale *= 10;
    }
  }
  return next != next_ && end_field_at(next) ? std::optional(figure) : std::nullopt;
}

std::optional<Figure> Fields::quotient() {
  if (const auto plain = figure()) {
    return plain;
  }
  Fields after = *this;
  const auto text = after.word();
  const auto percent = text.ends_with('%') ? Fields(text.substr(0, text.size() - 1)).figure() : std::nullopt;
  if (after.at_end() || !(percent || text == "nan" || text == "-nan" || text == "inf" || text == "-0.00")) {
    return std::nullopt;
  }
  *this = after;
  return percent.value_or(Figure{.scale = 100});
}

std::optional<Count> Fields::count() {
  const char* next = next_;
  const auto calls = scan_count(next, end_);
  if (!calls) {
    return std::nullopt;
  }
  Count count{.calls = *calls};
  if (next != end_ && (*next == '/' || *next == '+')) {
    const bool is_recursion = *next++ == '+';
    const auto second = scan_count(next, end_);
    count.recursive = is_recursion ? second.value_or(0) : 0;
  }
  return end_field_at(next) ? std::optional(count) : std::nullopt;
}

Margin::Margin(std::string_view sample) {
  for (Fields fields(sample); !fields.at_end(); ++words_) {
    const auto word = fields.word();
    closer_ = word.find_first_of(":>#+") == word.size() - 1 ? word.back() : '\0';
  }
}

Fields Margin::fields_of(std::string_view line) const {
  Fields fields(line);
  for (std::size_t left = words_; left > 0; --left) {
    const auto word = fields.word();
    const auto close = left == 1 && closer_ != 0 ? word.find(closer_) : std::string_view::npos;
    if (close != std::string_view::npos) {
      return Fields({word.begin() + close + 1, line.end()});
    }
  }
  return fields;
}

std::string unfold(std::string_view line) {
  std::string rows;
  bool row_has_name = false;
  bool row_is_over = false;
  bool in_index = false;
  for (Fields fields(line); !fields.at_end();) {
    const Fields here = fields;
    const auto word = fields.word();
    const bool stands_alone = word.starts_with("---") || word == "<spontaneous>" || word == "\\f";
    const bool is_index = word.starts_with('[') && starts_with_decimals(fields, 3) && row_is_over;
    const bool is_heading = starts_heading(here);
    if (row_is_over || stands_alone || is_heading || (row_has_name && starts_with_decimals(here, 2))) {
      rows += '\n';
      row_has_name = false;
    }
    in_index = is_heading ? word == "Index" : in_index;
    const bool ends_name = row_has_name && is_index_number(word) && !in_index;
    const bool ends_header =
        word == "name" && (in_index || fields.rest().starts_with('[') || Fields(fields).figure().has_value());
    row_is_over = stands_alone || ends_name || ends_header;
    row_has_name = row_has_name || !(is_index || is_digit(word[0]));
    rows.append(word) += ' ';
  }
  return rows;
}

}  // namespace profgate::readers::gprof_text
