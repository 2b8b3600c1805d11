// One offline HTML page, in which untrusted text stays text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/common/phrase.hpp"

namespace profgate::report {

/// For an element's content or a quoted attribute.
[[nodiscard]] std::string html_escaped(std::string_view text);
[[nodiscard]] std::string html_text(const Phrase& phrase);
/// The CSS class of a tone, as in web/page.css.
[[nodiscard]] std::string_view tone_class(Tone tone);

// These give nothing when they have nothing to show.
[[nodiscard]] std::string html_list(std::span<const std::string> sentences);
/// Preformatted.
[[nodiscard]] std::string html_lines(std::span<const std::string> lines);
[[nodiscard]] std::string html_table(const Table& table);
/// `body` is HTML.
[[nodiscard]] std::string html_section(const Phrase& title, std::string_view body);
/// Folded away; its widgets are filled when it is opened.
[[nodiscard]] std::string html_details(const Phrase& title, std::string_view body, bool open = false);

/// The page's first line: a word such as "FAIL" in a badge, then the answer.
[[nodiscard]] std::string html_banner(const Phrase& badge, std::string_view sentence);
/// A quiet line below the banner.
[[nodiscard]] std::string html_aside(std::string_view sentence);
/// A place that the script which calls `widget(kind, ...)` (web/page.js) fills from the JSON document.
[[nodiscard]] std::string html_widget(std::string_view kind, std::string_view json);

struct Page {
  std::string title;  ///< A sentence.
  std::string body;   ///< HTML.
  /// Styles and scripts to inline after page.css and page.js, as paths within src/report/web.
  std::vector<std::string_view> assets{};
};

/// Its Content-Security-Policy allows those assets, by their hashes, and nothing else: no request, no `style`
/// attribute (scripts may set `element.style`), no event attribute and no `innerHTML`.
[[nodiscard]] std::string html_page(const Page& page);

}  // namespace profgate::report
