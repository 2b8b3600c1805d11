#include "report/common/phrase.hpp"

#include <algorithm>
#include <utility>

#include "profgate/symbols/name.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"

namespace profgate::report {

void Table::drop_empty_columns() {
  for (auto column = std::ssize(headings); column-- > 0;) {
    if (std::ranges::all_of(rows, [&](const auto& row) { return row.begin()[column].text.empty(); })) {
      headings.erase(headings.begin() + column);
      for (auto& row : rows) {
        row.erase(row.begin() + column);
      }
    }
  }
}

std::vector<SentencePart> sentence_parts(std::string_view sentence) {
  const std::string line = printable(sentence);
  std::vector<SentencePart> parts;
  bool is_code = true;
  for (const std::string_view text : split(line, '`')) {
    is_code = !is_code;
    if (!parts.empty() && parts.back().is_code == is_code) {
      parts.back().text += text;
    } else if (!text.empty()) {
      parts.push_back({std::string(text), is_code});
    }
  }
  return parts;
}

std::string plain_text(std::string_view sentence) {
  std::string text = printable(sentence);
  std::erase(text, '`');
  return text;
}

std::string clip(std::string_view text, std::size_t bytes) {
  return text.size() <= bytes ? valid_utf8(text) : valid_utf8(text.substr(0, bytes - 3)) + "...";
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  replaced.reserve(text.size());
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    replaced.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  replaced += text;
  return replaced;
}

std::string function_code(std::string_view name, std::size_t width) {
  return as_code(short_name(name, width));
}

std::string first_few(std::size_t count, std::size_t most,
                      const std::function<std::string(std::size_t)>& words, std::string_view joint) {
  std::string text;
  for (std::size_t i = 0; i < std::min(count, most); ++i) {
    text.append(i == 0 ? "" : joint).append(words(i));
  }
  return count > most ? text + " and " + std::to_string(count - most) + " more" : text;
}

std::string left_out(std::size_t count, std::string_view noun) {
  return count_of(static_cast<double>(count), "more " + std::string(noun)) + " left out";
}

}  // namespace profgate::report
