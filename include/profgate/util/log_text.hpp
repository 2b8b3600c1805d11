#pragma once

#include <string>
#include <string_view>

namespace profgate {

/// One printable line that no CI runner takes for a command: a leading "::", and "##[" or "##vso[" anywhere,
/// are broken by a space.
[[nodiscard]] std::string log_line(std::string_view text);

}  // namespace profgate
