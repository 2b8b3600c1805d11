#include "report/common/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "profgate/util/text.hpp"
#include "profgate/util/version.hpp"

namespace profgate::report {
namespace {

struct WebAsset {
  std::string_view path;
  std::string_view sha256;  ///< In base 64.
  std::string_view text;
};

WebAsset web_asset(std::string_view path) {
  static constexpr auto assets = std::to_array<WebAsset>({
#include "web_assets.inc"
  });
  const auto* const found = std::ranges::find(assets, path, &WebAsset::path);
  if (found == assets.end()) {
    throw std::logic_error(fmt::format("{} is not among the embedded files", path));
  }
  return *found;
}

/// The elements that hold the assets of one kind, and the policy's sources for them.
struct InlinedAssets {
  InlinedAssets(const Page& page, std::string_view extension, std::string_view tag) {
    std::vector<std::string_view> paths{"page.css", "page.js"};
    paths.insert(paths.end(), page.assets.begin(), page.assets.end());
    for (const std::string_view path : paths) {
      if (path.ends_with(extension)) {
        const WebAsset asset = web_asset(path);
        elements += fmt::format("<{0}>{1}</{0}>", tag, asset.text);
        sources += fmt::format(" 'sha256-{}'", asset.sha256);
      }
    }
  }

  std::string elements;
  std::string sources;
};

}  // namespace

std::string html_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    escaped += contains("&<>\"'#", {&c, 1}) ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string_view tone_class(Tone tone) {
  static constexpr std::array<std::string_view, 6> names{"plain", "strong", "dim", "good", "doubt", "bad"};
  return names.at(static_cast<std::size_t>(tone));
}

std::string html_text(const Phrase& phrase) {
  std::string html;
  for (const SentencePart& part : sentence_parts(phrase.text)) {
    html += part.is_code ? "<code>" + html_escaped(part.text) + "</code>"
                         : html_escaped(replace_all(part.text, " -> ", " → "));
  }
  if (!phrase.link.empty()) {
    html = fmt::format(R"(<a href="{}">{}</a>)", html_escaped(phrase.link), html);
  }
  return phrase.tone == Tone::plain
             ? html
             : fmt::format(R"(<span class="{}">{}</span>)", tone_class(phrase.tone), html);
}

std::string html_list(std::span<const std::string> sentences) {
  std::string items;
  for (const std::string& sentence : sentences) {
    items += "<li>" + html_text({sentence}) + "</li>\n";
  }
  return items.empty() ? items : "<ul>\n" + items + "</ul>\n";
}

std::string html_lines(std::span<const std::string> lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += html_escaped(line) + "\n";
  }
  return text.empty() ? text : "<pre>" + text + "</pre>\n";
}

std::string html_table(const Table& table) {
  if (table.rows.empty()) {
    return {};
  }
  const auto cell = [&](std::string_view tag, std::size_t column, const Phrase& phrase) {
    const auto& [title, numeric] = table.headings[column];
    // For a screen with no room for columns.
    const bool is_labelled = tag == "td" && (column > 0 || numeric);
    return fmt::format("<{0}{1}{2}>{3}</{0}>", tag, numeric ? R"( class="number")" : "",
                       is_labelled ? fmt::format(R"( data-label="{}")", html_escaped(title)) : "",
                       html_text(phrase));
  };
  std::string html = R"(<div class="scroll"><table><thead><tr>)";
  for (std::size_t i = 0; i < table.headings.size(); ++i) {
    html += cell("th", i, {table.headings[i].title});
  }
  html += "</tr></thead><tbody>\n";
  for (const auto& row : table.rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      html += cell("td", i, row[i]);
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

std::string html_section(const Phrase& title, std::string_view body) {
  return body.empty() ? "" : fmt::format("<section>\n<h2>{}</h2>\n{}</section>\n", html_text(title), body);
}

std::string html_details(const Phrase& title, std::string_view body, bool open) {
  return body.empty() ? ""
                      : fmt::format("<details{}><summary>{}</summary>\n{}</details>\n", open ? " open" : "",
                                    html_text(title), body);
}

std::string html_banner(const Phrase& badge, std::string_view sentence) {
  return fmt::format("<h1><span class=\"badge {}\">{}</span> <span>{}</span></h1>\n", tone_class(badge.tone),
                     html_escaped(badge.text), html_text({std::string(sentence)}));
}

std::string html_aside(std::string_view sentence) {
  return "<p class=\"about\">" + html_text({std::string(sentence)}) + "</p>\n";
}

std::string html_widget(std::string_view kind, std::string_view json) {
  return fmt::format(
      "<div data-widget=\"{}\"><script type=\"application/json\">{}</script>"
      "<noscript><p class=\"dim\">This part of the report needs JavaScript.</p></noscript></div>\n",
      kind, replace_all(json, "<", "\\u003c"));
}

std::string html_page(const Page& page) {
  const InlinedAssets styles(page, ".css", "style");
  const InlinedAssets scripts(page, ".js", "script");
  return fmt::format(fmt::runtime(web_asset("page.html").text),
                     fmt::arg("title", html_escaped(plain_text(page.title))),
                     fmt::arg("style_sources", styles.sources), fmt::arg("script_sources", scripts.sources),
                     fmt::arg("styles", styles.elements), fmt::arg("scripts", scripts.elements),
                     fmt::arg("body", page.body), fmt::arg("version", version()));
}

}  // namespace profgate::report
