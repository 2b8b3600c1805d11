#include "report/common/markdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "profgate/util/log_text.hpp"
#include "profgate/util/text.hpp"

namespace profgate::report {
namespace {

/// "GH-12" is an issue, as may be any "KEY-12"; seven hexadecimal digits may be a commit.
bool may_be_reference(std::string_view lower) {
  std::size_t hex_run = 0;
  for (std::size_t i = 0; i < lower.size(); ++i) {
    hex_run = is_digit(lower[i]) || (lower[i] >= 'a' && lower[i] <= 'f') ? hex_run + 1 : 0;
    if (hex_run == 7 || (i >= 2 && is_digit(lower[i]) && lower[i - 1] == '-' && lower[i - 2] >= 'a')) {
      return true;
    }
  }
  return false;
}

bool is_inert_word(std::string_view word) {
  std::string lower;
  for (const char c : word.substr(0, word.size() - (word.ends_with(':') ? 1 : 0))) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x80 && std::isalnum(byte) == 0 && !contains(".,;%+-=/()'\"?", {&c, 1})) {
      return false;
    }
    lower += static_cast<char>(std::tolower(byte));
  }
  return !contains(lower, "www.") && !may_be_reference(lower);
}

/// At the start of a line, "-", "+", "=", "1." and "1)" begin a list, a rule or a heading.
bool may_open_block(std::string_view word) {
  const auto after_digits = word.substr(std::min(word.size(), word.find_first_not_of("0123456789")));
  return word.find_first_not_of("-+=") == std::string_view::npos || after_digits == "." ||
         after_digits == ")";
}

/// Joins neighbouring pieces of code, whose backticks would otherwise run together.
class InlineMarkdown {
 public:
  void add(std::string_view piece, bool is_code) {
    if (piece.empty()) {
      return;
    }
    if (std::exchange(in_code_, is_code) != is_code) {
      text_ += '`';
    }
    text_ += piece;
  }

  void add_prose(std::string_view prose) {
    bool first = true;
    for (const std::string_view word : split(prose, ' ')) {
      add(std::exchange(first, false) || text_.empty() ? "" : " ", false);
      if (word == "->") {
        add("→", false);
      } else {
        add(word, !is_inert_word(word) || (text_.empty() && may_open_block(word)));
      }
    }
  }

  std::string finish() && {
    text_.erase(in_code_ ? text_.size() : text_.find_last_not_of(' ') + 1);
    return log_line(text_ + (in_code_ ? "`" : ""));
  }

 private:
  std::string text_;
  bool in_code_ = false;
};

std::string table_line(const std::vector<Phrase>& row) {
  std::string line = "|";
  for (const Phrase& cell : row) {
    line += fmt::format(" {} |", replace_all(markdown_text(cell), "|", "\\|"));
  }
  return line + "\n";
}

}  // namespace

std::string markdown_text(const Phrase& phrase) {
  constexpr std::size_t longest = 1000;
  InlineMarkdown builder;
  for (const SentencePart& part : sentence_parts(clip(phrase.text, longest))) {
    part.is_code ? builder.add(part.text, true) : builder.add_prose(part.text);
  }
  std::string text = std::move(builder).finish();
  if (!text.empty() && !phrase.link.empty() && phrase.link.size() <= longest) {
    return fmt::format("[{}]({})", text, phrase.link);
  }
  return !text.empty() && (phrase.tone == Tone::strong || phrase.tone == Tone::bad) ? "**" + text + "**"
                                                                                    : text;
}

std::string markdown_items(std::size_t count, std::size_t budget, std::string_view noun,
                           const std::function<std::string(std::size_t)>& item) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string next = item(i);
    if (text.size() + next.size() > budget) {
      return fmt::format("{}{}_{}._\n\n", text, text.ends_with("\n\n") ? "" : "\n",
                         left_out(count - i, noun));
    }
    text += next;
  }
  return text.empty() || text.ends_with("\n\n") ? text : text + "\n";
}

std::string markdown_list(std::span<const std::string> sentences, std::size_t budget, std::string_view noun) {
  return markdown_items(sentences.size(), budget, noun,
                        [&](std::size_t i) { return "- " + markdown_text({sentences[i]}) + "\n"; });
}

std::string markdown_table(const Table& table, std::size_t budget) {
  if (table.rows.empty()) {
    return {};
  }
  std::vector<Phrase> titles;
  std::string rule = "|";
  for (const Table::Heading& heading : table.headings) {
    titles.push_back({heading.title});
    rule += heading.numeric ? " --: |" : " :-- |";
  }
  return table_line(titles) + rule + "\n" +
         markdown_items(table.rows.size(), budget, "row",
                        [&](std::size_t i) { return table_line(table.rows[i]); });
}

std::string markdown_code_block(std::string_view language, std::span<const std::string> lines) {
  std::string text = fmt::format("```{}\n", language);
  for (const std::string& line : lines) {
    // Only a line of backticks alone can close the block, and one that is indented by four spaces cannot.
    text += (trim(printable(line)).starts_with('`') ? "    " : "") + log_line(line) + "\n";
  }
  return text + "```\n\n";
}

std::string markdown_details(std::string_view title, std::string_view body) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", title, body);
}

}  // namespace profgate::report
