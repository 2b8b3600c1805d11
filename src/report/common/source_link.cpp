#include "report/common/source_link.hpp"

#include <fmt/core.h>

#include "profgate/util/text.hpp"
#include "profgate/util/url.hpp"

namespace profgate::report {

std::string repository_path(std::string_view file) {
  constexpr std::size_t longest = 1000;
  const std::string path = replace_all(file, "\\", "/");
  const bool has_drive = path.size() > 1 && path[1] == ':';
  if (path.size() > longest || path.starts_with('/') || has_drive || path != printable(path)) {
    return {};
  }
  std::vector<std::string> kept;
  for (const std::string_view part : split(path, '/')) {
    if (part == "..") {
      if (kept.empty()) {
        return {};
      }
      kept.pop_back();
    } else if (!part.empty() && part != ".") {
      kept.emplace_back(part);
    }
  }
  return join(kept, "/");
}

std::string link_prefix(std::string_view prefix) {
  const bool is_complete = prefix.empty() || prefix.ends_with('/') || prefix.ends_with('=');
  return percent_encoded(prefix, "/:%?=&+@") + (is_complete ? "" : "/");
}

Phrase place_phrase(const Location& location, std::string_view source_url) {
  if (location.file.empty()) {
    return {};
  }
  constexpr std::size_t longest = 70;
  const std::string_view file = location.file;
  const std::string path = repository_path(file);
  std::string text = path.empty() ? location.file : path;
  if (text.size() > longest) {
    text = "..." + text.substr(text.size() - longest + 3);
  }
  Phrase phrase{.text = as_code(location.line == 0 ? text : fmt::format("{}:{}", text, location.line))};
  if (!source_url.empty() && !path.empty()) {
    phrase.link = link_prefix(source_url) + percent_encoded(path, "/") +
                  (location.line == 0 ? "" : fmt::format("#L{}", location.line));
  }
  return phrase;
}

}  // namespace profgate::report
