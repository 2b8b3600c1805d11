// Looks things up in a table of report formats.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate::report {

/// Each entry of `formats` has a `name`.
[[nodiscard]] std::vector<std::string_view> format_names(const auto& formats) {
  std::vector<std::string_view> names;
  names.reserve(formats.size());
  for (const auto& format : formats) {
    names.push_back(format.name);
  }
  return names;
}

[[nodiscard]] auto find_format(const auto& formats, std::string_view name) {
  const auto found = std::ranges::find_if(formats, [&](const auto& format) { return format.name == name; });
  if (found == formats.end()) {
    throw Error("unknown format " + excerpt(name));
  }
  return *found;
}

}  // namespace profgate::report
