// What a CI system tells a job: its variables and, on GitHub, the event that started it.
#pragma once

#include <boost/json/value.hpp>

#include <string>
#include <string_view>

namespace profgate::ci {

/// Empty if it is not set.
[[nodiscard]] std::string variable(const char* name);

/// Null if the text is not JSON.
[[nodiscard]] boost::json::value parse_or_null(std::string_view text);
/// The text, number or truth value at a JSON pointer such as "/user/login"; empty if there is none.
[[nodiscard]] std::string field(const boost::json::value& document, std::string_view pointer);

/// Null outside GitHub Actions.
[[nodiscard]] boost::json::value github_event();

}  // namespace profgate::ci
