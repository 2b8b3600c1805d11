// GitHub-flavoured Markdown in which untrusted text stays text, within a budget of bytes.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "report/common/phrase.hpp"

namespace profgate::report {

inline constexpr std::size_t no_budget = std::numeric_limits<std::size_t>::max();

/// One line, from at most 1,000 bytes of the phrase. A word of prose that could become markup, a mention, an
/// emoji or a link is put in a code span: GitHub finds mentions after rendering, so a backslash is no help.
[[nodiscard]] std::string markdown_text(const Phrase& phrase);

/// `item(0)` and those after it, as far as whole ones fit in `budget` bytes; then a paragraph of under 100
/// bytes that counts the rest as `noun`s.
[[nodiscard]] std::string markdown_items(std::size_t count, std::size_t budget, std::string_view noun,
                                         const std::function<std::string(std::size_t)>& item);

// These end in an empty line.
[[nodiscard]] std::string markdown_list(std::span<const std::string> sentences, std::size_t budget,
                                        std::string_view noun);
/// The budget covers the rows, not the headings.
[[nodiscard]] std::string markdown_table(const Table& table, std::size_t budget = no_budget);
[[nodiscard]] std::string markdown_code_block(std::string_view language, std::span<const std::string> lines);
/// Folded away. `title` and `body` are trusted.
[[nodiscard]] std::string markdown_details(std::string_view title, std::string_view body);

}  // namespace profgate::report
