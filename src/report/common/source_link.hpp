// Places in the source, as text and as links.
#pragma once

#include <string>
#include <string_view>

#include "profgate/report/result.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report {

/// The path as a repository knows it, with no "./". Empty if it is unknown, absolute or leads outside.
[[nodiscard]] std::string repository_path(std::string_view file);
/// `prefix`, made safe to put in a link, and ending so that a path can follow. Empty stays empty.
[[nodiscard]] std::string link_prefix(std::string_view prefix);
/// "`src/a.cpp:41`", linked if there is a `source_url` and the file is in the repository. Empty if unknown.
[[nodiscard]] Phrase place_phrase(const Location& location, std::string_view source_url = {});

}  // namespace profgate::report
