#include "readers/stacks/perf_layout.hpp"

#include <algorithm>
#include <array>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "readers/stacks/perf_lines.hpp"

namespace profgate::readers::stacks {
namespace {

/// A tab, an address in 16 columns, and a symbol.
bool is_frame_as_printed(std::string_view line) {
  constexpr std::size_t symbol_column = 18;
  return line.starts_with('\t') && line.size() > symbol_column && line[symbol_column - 1] == ' ' &&
         parse_u64(trim(line.substr(0, symbol_column)), 16) && !is_space(line[symbol_column - 2]);
}

/// Unlike a table of numbers, perf puts one space between the two.
bool starts_with_address_and_symbol(std::string_view text) {
  constexpr std::size_t shortest_address = 4;
  const auto space = text.find(' ');
  return space >= shortest_address && space < text.size() - 1 && !is_space(text[space + 1]) &&
         !is_digit(text[space + 1]);
}

/// Goes through the first lines, and counts the signs of each layout.
class LayoutSigns {
 public:
  /// The layout, once a line leaves no doubt about it.
  std::optional<PerfLayout> read(std::string_view line) {
    const auto header = line.starts_with('\t') ? std::nullopt : parse_perf_header(line);
    const auto frame = parse_perf_frame(header ? header->rest : line);
    if (header) {
      ++headers_;
      unmistakable_headers_ += header->is_unmistakable ? 1 : 0;
    }
    if (frame && headers_ > 0 && (frame->has_object || (!header && is_space(line.front())))) {
      return PerfLayout::headed;
    }
    if (const auto start = line.starts_with('\t') ? std::nullopt : find_perf_address(line)) {
      if (header) {
        ++unmistakable_headers_;
      } else {
        ++(starts_with_address_and_symbol(line.substr(*start)) ? bare_lines_ : others_);
      }
    } else if (is_frame_as_printed(line)) {
      return PerfLayout::bare_chains;
    } else if (!header) {
      ++others_;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_seen_enough() const { return others_ > 20 || headers_ + bare_lines_ > 100; }

  [[nodiscard]] std::optional<PerfLayout> likeliest() const {
    if (std::max(unmistakable_headers_, bare_lines_) <= others_ / 2) {
      return std::nullopt;
    }
    return unmistakable_headers_ >= bare_lines_ ? PerfLayout::headed : PerfLayout::bare_lines;
  }

 private:
  int headers_ = 0;
  int unmistakable_headers_ = 0;
  int bare_lines_ = 0;
  int others_ = 0;
};

}  // namespace

std::optional<PerfLayout> find_perf_layout(std::string_view content) {
  if (content.substr(0, 4096).find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  LineCursor cursor(content.substr(0, std::size_t{4} << 20U), "");
  LayoutSigns signs;
  for (std::string_view line; !signs.has_seen_enough() && cursor.next(line);) {
    if (trim(line).empty() || is_perf_remark(line) || is_perf_side_record(line)) {
      continue;
    }
    if (const auto layout = signs.read(line)) {
      return layout;
    }
  }
  return signs.likeliest();
}

bool is_perf_remark(std::string_view line) {
  static constexpr auto starts = std::to_array<std::string_view>(
      {"#", "[ perf record:", "Warning:", "Check IO/CPU overload", "Failed to open ", "no symbols found in ",
       "addr2line: ", "BFD: ", "Kernel address maps ", "dso__load_sym: "});
  return (line.size() > 1 && line[0] == '|' && is_digit(line[1])) ||
         std::ranges::any_of(starts, [&](std::string_view start) {
           return !line.empty() && line.front() == start.front() && line.starts_with(start);
         });
}

bool is_perf_side_record(std::string_view line) { return contains(line, "PERF_RECORD_"); }

}  // namespace profgate::readers::stacks
