#include "profgate/util/text.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <ranges>

namespace profgate {
namespace {

template <class Number, class... Base>
std::optional<Number> parse_whole(std::string_view text, Base... base) {
  Number value{};
  const auto [end, status] = std::from_chars(text.begin(), text.end(), value, base...);
  return status == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

bool is_unprintable(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

/// Insertions, deletions, substitutions and swaps of neighbours each count 1; case is ignored.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](char x, char y) { return (x | ' ') == (y | ' '); };
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    older.swap(previous);
    previous.swap(row);
  }
  return previous.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

std::size_t character_count(std::string_view utf8) {
  return static_cast<std::size_t>(std::ranges::count_if(utf8, starts_character));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    fields.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  fields.push_back(text);
  return fields;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    text.append(i == 0 ? "" : separator).append(parts[i]);
  }
  return text;
}

std::string_view base_name(std::string_view path) {
  return {
      std::ranges::find_if(std::views::reverse(path), [](char c) { return c == '/' || c == '\\'; }).base(),
      path.end()};
}

std::string_view folder_of(std::string_view path) {
  return path.substr(0, path.size() - base_name(path).size());
}

std::size_t shared_path_suffix(std::string_view a, std::string_view b) {
  std::size_t shared = 0;
  while (!a.empty() && !b.empty() && base_name(a) == base_name(b)) {
    const std::size_t component = base_name(a).size() + 1;
    a.remove_suffix(std::min(a.size(), component));
    b.remove_suffix(std::min(b.size(), component));
    ++shared;
  }
  return shared;
}

std::optional<std::uint64_t> parse_u64(std::string_view text, int base) {
  return parse_whole<std::uint64_t>(text, base);
}

std::optional<std::int64_t> parse_i64(std::string_view text) { return parse_whole<std::int64_t>(text); }

std::optional<double> parse_double(std::string_view text) {
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string valid_utf8(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.begin(), text.end());
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    return std::string(text);
  }
  auto wide = boost::locale::conv::utf_to_utf<char32_t>(text.begin(), text.end());
  std::ranges::replace_if(wide, is_unprintable, U'?');
  return boost::locale::conv::utf_to_utf<char>(wide);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

std::string as_code(std::string_view name) {
  std::string text = printable(name);
  std::ranges::replace(text, '`', '\'');
  return "`" + text + "`";
}

std::optional<std::string_view> nearest_spelling(std::string_view word,
                                                 std::span<const std::string_view> choices) {
  constexpr std::size_t longest_compared = 200;
  word = word.substr(0, longest_compared);
  std::optional<std::string_view> nearest;
  std::size_t least = std::max<std::size_t>(2, word.size() / 3) + 1;
  for (const auto choice : choices) {
    const std::size_t distance = edit_distance(word, choice.substr(0, longest_compared));
    if (distance < least) {
      least = distance;
      nearest = choice;
    }
  }
  return nearest;
}

}  // namespace profgate
