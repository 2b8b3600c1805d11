// Parses JSON so that every double comes back as it was written.
#pragma once

#include <boost/json/value.hpp>

#include <string_view>

#include "profgate/util/input.hpp"

namespace profgate::report {

/// Boost.JSON before 1.83 can be wrong in a double's last digit. Throws, with `cure`, on bad syntax, broken
/// UTF-8 or nesting deeper than 32. A number out of range becomes infinite.
[[nodiscard]] boost::json::value parse_exact_json(const Input& input, std::string_view cure);

}  // namespace profgate::report
