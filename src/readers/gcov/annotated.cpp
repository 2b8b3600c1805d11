// The annotated source that gcov and llvm-cov write to *.gcov.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "readers/gcov/listing.hpp"
#include "readers/gcov/source_path.hpp"

namespace profgate::readers {
namespace gcov {
namespace {

//      12*:   20:  T total = T();
struct AnnotatedLine {
  std::string_view count;
  std::string_view number;  ///< "20", or "20-block  1" for one block of the line.
  std::string_view text;

  explicit AnnotatedLine(std::string_view line)
      : count(trim(take_field(line, ':'))), number(trim(take_field(line, ':'))), text(line) {}
  [[nodiscard]] bool valid() const { return !count.empty() && !number.empty() && is_digit(number.front()); }
};

constexpr auto english_remarks = std::to_array<std::string_view>(
    {"BB ", "File '", "Function '", "Lines executed:", "Branches executed:", "Taken at least once:",
     "Calls executed:", "No branches", "No calls", "No executable lines", "Creating '"});

class AnnotatedParser {
 public:
  explicit AnnotatedParser(const Input& file)
      : lines_(file.content(), file.name(), LineCursor::InnerCr::may_be_text) {}

  Listing parse() && {
    bool after_rule = false;
    for (std::string_view line; lines_.next(line);) {
      const bool is_rule = line == "------------------";
      if (is_rule) {
        member_ = no_function;
      } else if (line.starts_with("function ")) {
        read_function(line.substr(line.find(' ') + 1));
      } else if (const AnnotatedLine annotated(line);
                 annotated.valid() && (is_count(annotated.count) || !is_remark(line))) {
        read_line(annotated);
      } else if (after_rule && line.ends_with(':')) {
        member_ = add_function(line.substr(0, line.size() - 1));
      } else if (!is_remark(line) && !trim(line).empty()) {
        throw_bad(fmt::format("expected a count, a line number and source text, found {}", excerpt(line)));
      }
      after_rule = is_rule;
    }
    finish_source();
    return std::move(listing_);
  }

 private:
  static bool is_count(std::string_view text) { return text == "-" || std::ranges::all_of(text, is_digit); }

  /// About branches, calls, conditions or paths, or the summary that `gcov -t` prints among the files.
  static bool is_remark(std::string_view line) {
    line = trim(line);
    const auto starts_line = [&](std::string_view start) { return line.starts_with(start); };
    return !line.empty() && ((line[0] >= 'a' && line[0] <= 'z') || is_translated_remark(line) ||
                             std::ranges::any_of(english_remarks, starts_line));
  }

  /// "Zweig  0 wurde genommen: 50%", "2. çağrı 100% döndürdü": words and a number, where a count would be.
  static bool is_translated_remark(std::string_view line) {
    const auto before_colon = line.substr(0, line.find(':'));
    if (!contains(before_colon, " ")) {
      return false;
    }
    const auto words = split(before_colon, ' ');
    const auto is_number = [](std::string_view word) { return parse_u64(take_field(word, '.')).has_value(); };
    const auto is_word = [](std::string_view word) {
      return word.size() > 1 && is_identifier_part(word.front()) && !is_digit(word.front());
    };
    return std::ranges::any_of(words, is_number) && std::ranges::any_of(words, is_word);
  }

  [[noreturn]] void throw_bad(std::string_view problem) const {
    throw Error(lines_.position(), problem, "write the report again with `gcov -b`, and without colours");
  }

  ListedSource& source() {
    if (listing_.sources.empty()) {
      throw_bad("expected a 'Source:' line first");
    }
    return listing_.sources.back();
  }

  double read_count(std::string_view text) {
    if (text == "-" || text == "#####" || text == "=====") {
      return 0;
    }
    if (text.ends_with('*')) {
      text.remove_suffix(1);
    }
    const auto power = text.empty() ? std::string_view::npos : std::string_view("kMGTPE").find(text.back());
    if (power == std::string_view::npos) {
      return listing_.parse_count(text, lines_.position());
    }
    listing_.add_defect(
        fmt::format("{} has rounded counts, such as {}", as_code(lines_.position().file), excerpt(text)),
        "run gcov without --human-readable");
    const double rounded = listing_.parse_count(text.substr(0, text.size() - 1), lines_.position());
    return listing_.checked_count(std::round(rounded * std::pow(1000, power + 1)), lines_.position());
  }

  FunctionId add_function(std::string_view symbol) {
    source().functions.push_back({.symbol = std::string(symbol)});
    return static_cast<FunctionId>(source().functions.size() - 1);
  }

  // _Z3fibi called 8361 returned 100% blocks executed 100%
  // A demangled name has spaces, and the percentages may be negative or "NAN %".
  void read_function(std::string_view text) {
    constexpr std::string_view called = " called ";
    const auto end = text.rfind(called);
    if (end == std::string_view::npos) {
      throw_bad("expected 'called' and a count after the function's name");
    }
    const FunctionId id = member_ == no_function ? add_function(text.substr(0, end)) : member_;
    text.remove_prefix(end + called.size());
    source().functions[id].calls = static_cast<std::int64_t>(read_count(take_field(text, ' ')));
  }

  void read_header(std::string_view text) {
    const auto key = take_field(text, ':');
    if (key == "Source") {
      finish_source();
      listing_.sources.push_back({.path = source_path({}, text)});
    } else if (key == "Runs") {
      listing_.runs = std::max(listing_.runs, parse_u64(trim(text)).value_or(0));
    }
  }

  void read_line(const AnnotatedLine& line) {
    if (contains(line.number, "-block")) {
      return;
    }
    const std::uint32_t number = parse_line_number(line.number, lines_.position());
    if (number == 0) {
      read_header(line.text);
      return;
    }
    has_text_ = true;
    for (; placed_functions_ < source().functions.size(); ++placed_functions_) {
      source().functions[placed_functions_].line = number;
    }
    const double count = read_count(line.count);
    if (member_ != no_function) {
      source().functions[member_].end_line = number;
    }
    if (count != 0) {
      source().lines.push_back({number, count, member_});
    }
    if (count != 0 && member_ != no_function) {  // The sum over the group came first, and included this.
      source().lines.push_back({number, -count});
    }
  }

  void finish_source() {
    if (member_ != no_function) {
      throw_bad("cut short in the middle of a function");
    }
    if (!listing_.sources.empty() && !has_text_) {
      listing_.add_defect(fmt::format("{} has no counts, because gcov could not open {}",
                                      as_code(lines_.position().file), as_code(source().path)),
                          "run gcov in the folder where the compiler ran, or give profgate the .gcda files");
    }
    has_text_ = false;
    placed_functions_ = 0;
  }

  LineCursor lines_;
  Listing listing_;
  /// The function whose own section this is, within a group of those that start on the same line.
  FunctionId member_ = no_function;
  std::size_t placed_functions_ = 0;  ///< Later ones start at the next source line.
  bool has_text_ = false;
};

bool sniff_annotated(std::string_view content) {
  const AnnotatedLine first(trim(content.substr(0, 100)));
  return first.count == "-" && first.number == "0" &&
         (first.text.starts_with("Source:") || first.text.starts_with("Colorization:"));
}

Profile read_annotated(const ReadRequest& request) {
  return read_listings(request, [](const Input& file) { return AnnotatedParser(file).parse(); });
}

}  // namespace
}  // namespace gcov

const Format gcov_text_format{
    .name = "gcov-text", .tool = "gcov", .sniff = gcov::sniff_annotated, .read = gcov::read_annotated};

}  // namespace profgate::readers
