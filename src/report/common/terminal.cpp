#include "report/common/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "profgate/util/log_text.hpp"
#include "profgate/util/text.hpp"

namespace profgate::report {
namespace {

std::size_t columns_taken(std::string_view sentence) { return character_count(plain_text(sentence)); }

std::string painted(const std::string& text, Tone tone) {
  static constexpr std::array<std::string_view, 6> codes{"", "1", "2", "1;32", "1;33", "1;31"};
  return tone == Tone::plain || text.empty()
             ? text
             : fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), text);
}

}  // namespace

void Terminal::line(std::size_t indent, const std::vector<Phrase>& phrases) {
  std::string plain(indent, ' ');
  std::string coloured = plain;
  for (const Phrase& phrase : phrases) {
    const std::string text = plain_text(phrase.text);
    plain += text;
    coloured += painted(text, phrase.tone);
  }
  const auto trim_end = [](std::string& text) { text.erase(text.find_last_not_of(' ') + 1); };
  trim_end(plain);
  trim_end(coloured);
  const std::string safe = log_line(plain);
  text_.append(std::exchange(gap_due_, false) ? "\n" : "").append(colour_ && safe == plain ? coloured : safe);
  text_ += '\n';
}

void Terminal::paragraph(std::size_t indent, const Phrase& phrase) {
  constexpr std::size_t width = 110;
  const std::string_view text = phrase.text;
  std::size_t margin = indent;
  std::size_t start = 0;
  std::size_t last_space = 0;
  bool in_code = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    in_code = in_code != (text[i] == '`');
    last_space = text[i] == ' ' && !in_code ? i : last_space;
    if (margin + i - start >= width && last_space > start) {
      line(margin, {{std::string(text.substr(start, last_space - start)), phrase.tone}});
      start = last_space + 1;
      margin = indent + 2;
    }
  }
  if (start < text.size()) {
    line(margin, {{std::string(text.substr(start)), phrase.tone}});
  }
}

void Terminal::table(std::size_t indent, const Table& table) {
  std::vector<Phrase> titles;
  std::vector<std::size_t> widths;
  for (const Table::Heading& heading : table.headings) {
    titles.push_back({heading.title, Tone::dim});
    widths.push_back(columns_taken(heading.title));
  }
  const bool has_titles = std::ranges::any_of(widths, [](std::size_t width) { return width > 0; });
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::max(widths[i], columns_taken(row[i].text));
    }
  }
  const auto write_row = [&](const std::vector<Phrase>& row) {
    std::vector<Phrase> phrases;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::size_t spare = widths[i] - columns_taken(row[i].text);
      const std::size_t before = table.headings[i].numeric ? spare : 0;
      phrases.insert(phrases.end(),
                     {{std::string(before, ' ')}, row[i], {std::string(spare - before + 2, ' ')}});
    }
    line(indent, phrases);
  };
  if (has_titles) {
    write_row(titles);
  }
  std::ranges::for_each(table.rows, write_row);
}

void Terminal::gap() { gap_due_ = !text_.empty(); }

}  // namespace profgate::report
