#include "readers/stacks/perf_lines.hpp"

#include <algorithm>

#include "profgate/util/text.hpp"

namespace profgate::readers::stacks {
namespace {

/// Takes the first word off `text`, which must not start with a space, and the spaces after it.
std::string_view take_perf_word(std::string_view& text) {
  const std::string_view word(text.begin(), std::ranges::find_if(text, is_space));
  text = trim(text.substr(word.size()));
  return word;
}

bool is_made_of(std::string_view word, std::string_view signs) {
  return std::ranges::any_of(word, is_digit) && std::ranges::all_of(word, [&](char c) {
           return is_digit(c) || signs.find(c) != std::string_view::npos;
         });
}

bool is_perf_time(std::string_view word) {
  return word.ends_with(':') && contains(word, ".") && is_made_of(word, ".:");
}

/// Where the parenthesised group that ends the text starts, if a space is before it.
std::size_t last_group_start(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t i = text.size(); text.ends_with(')') && i-- > 0;) {
    if (text[i] == ')') {
      ++depth;
    } else if (text[i] == '(' && --depth == 0) {
      return i == 0 || text[i - 1] == ' ' ? i : std::string_view::npos;
    }
  }
  return std::string_view::npos;
}

/// [PERIOD] [EVENT:] and the rest.
PerfHeader parse_after_time(std::string_view text) {
  PerfHeader header{.rest = text};
  auto word = take_perf_word(text);
  const auto number = parse_u64(word);
  if (number) {
    // With no event column, a number is the period only if no symbol follows it, as one would an address.
    if (text.empty()) {
      return {.period = number};
    }
    word = take_perf_word(text);
  }
  if (word.ends_with(':')) {
    word.remove_suffix(1);
    return {.event = word, .period = number, .rest = text};
  }
  if (number && parse_u64(word, 16) && !text.empty() && !text.starts_with('(')) {
    header.period = number;
    take_perf_word(header.rest);
  }
  return header;
}

/// The columns that `word` takes up in `line`, with the spaces before it.
std::size_t padded_width(std::string_view line, std::string_view word) {
  const std::string_view before(line.begin(), word.begin());
  return before.size() - (before.find_last_not_of(' ') + 1) + word.size();
}

/// perf pads a period to 10 columns, and a thread's id to fewer.
std::optional<std::uint64_t> padded_period(std::string_view line, std::string_view word) {
  constexpr std::size_t period_columns = 10;
  const auto number = parse_u64(word);
  return number && padded_width(line, word) >= period_columns ? number : std::nullopt;
}

/// Takes off what `-F +insn`, `+iregs` or `+brstack` print after a frame's object.
std::string_view without_later_columns(std::string_view text) {
  if (text.ends_with(')')) {
    return text;
  }
  for (const std::string_view opening : {" (/", " (["}) {
    const auto start = text.find(opening);
    if (const auto end = text.find(") ", start); end != std::string_view::npos) {
      return text.substr(0, end + 1);
    }
  }
  return text.substr(0, std::min(text.find(" ilen: "), text.find(" insn: ")));
}

// The command may hold anything, so the columns are found from the time or else from the event.
std::optional<PerfHeader> parse_header_columns(std::string_view line) {
  constexpr std::size_t shortest_exact_time = std::string_view("0.000000:").size();
  constexpr int most_leading_words = 16;
  std::optional<PerfHeader> without_time;
  auto rest = trim(line);
  std::string_view previous;
  std::string_view before_previous;
  for (int count = 0; count < most_leading_words && !rest.empty(); ++count) {
    const auto word = take_perf_word(rest);
    if (is_perf_time(word)) {
      PerfHeader header = parse_after_time(rest);
      header.is_unmistakable = word.size() >= shortest_exact_time && !header.event.empty() &&
                               is_made_of(previous.starts_with('[') ? before_previous : previous, "/");
      return header;
    }
    if (!without_time && count >= 2 && word.size() > 1 && word.ends_with(':') &&
        is_made_of(previous, "/-[]")) {
      const bool has_period = count >= 3 && is_made_of(before_previous, "/-[]");
      without_time = {.event = word.substr(0, word.size() - 1),
                      .period = has_period ? parse_u64(previous) : padded_period(line, previous),
                      .rest = rest};
    }
    before_previous = previous;
    previous = word;
  }
  return without_time;
}

}  // namespace

std::optional<std::size_t> find_perf_address(std::string_view line) {
  constexpr std::size_t address_columns = 17;
  std::optional<std::size_t> start;
  // The last one: `-F +addr` prints the address of the data first.
  for (auto rest = trim(line); !rest.empty();) {
    const auto word = take_perf_word(rest);
    if (parse_u64(word, 16) && padded_width(line, word) >= address_columns) {
      start = static_cast<std::size_t>(word.begin() - line.begin());
    }
  }
  return start;
}

std::optional<PerfHeader> parse_perf_header(std::string_view line) {
  if (const auto frame = find_perf_address(line)) {
    if (auto header = parse_header_columns(line.substr(0, *frame))) {
      header->rest = line.substr(*frame);
      return header;
    }
  }
  return parse_header_columns(line);
}

PerfHeader parse_bare_perf_header(std::string_view line) {
  const std::size_t frame = find_perf_address(line).value_or(line.size());
  PerfHeader header{.rest = line.substr(frame)};
  for (auto rest = trim(line.substr(0, frame)); !rest.empty();) {
    const auto word = take_perf_word(rest);
    if (rest.empty() && word.ends_with(':')) {
      header.event = word.substr(0, word.size() - 1);
    } else {
      header.period = padded_period(line, word);
    }
  }
  return header;
}

std::optional<PerfFrame> parse_perf_frame(std::string_view line) {
  auto text = trim(line);
  if (!parse_u64(take_perf_word(text), 16)) {
    return std::nullopt;
  }
  text = without_later_columns(text);
  PerfFrame frame;
  if (const auto start = last_group_start(text); start != std::string_view::npos) {
    auto object = text.substr(start + 1, text.size() - start - 2);
    object = object.substr(0, object.find("+0x"));  // From `-F +dsoff`.
    frame.has_object = true;
    frame.is_inlined = object == "inlined";
    if (!frame.is_inlined && object != "[unknown]") {
      frame.object = object.ends_with(" (deleted)") ? object.substr(0, object.rfind(' ')) : object;
    }
    text = trim(text.substr(0, start));
  }
  if (const auto plus = text.rfind('+');
      plus != std::string_view::npos && text.substr(plus).starts_with("+0x")) {
    frame.offset = parse_u64(text.substr(plus + 3), 16);
    text = text.substr(0, plus);
  }
  frame.symbol = text == "[unknown]" ? "" : text;
  return frame;
}

bool is_perf_source_line(std::string_view line) {
  const auto text = trim(line.substr(0, last_group_start(line)));
  return !contains(text, " ") && (text.ends_with(']') || parse_u64(text.substr(text.rfind(':') + 1)));
}

LeafLine parse_perf_source_line(std::string_view line) {
  auto text = trim(line);
  text = trim(text.substr(0, last_group_start(text)));  // "(inlined)" or "(discriminator 2)"
  const auto colon = text.rfind(':');
  const auto number = colon == std::string_view::npos ? std::nullopt : parse_u64(text.substr(colon + 1));
  if (!number || *number > UINT32_MAX || text.starts_with("??")) {
    return {};
  }
  return {text.substr(0, colon), static_cast<std::uint32_t>(*number)};
}

}  // namespace profgate::readers::stacks
