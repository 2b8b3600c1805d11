// Splits what git prints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profgate/util/text.hpp"

namespace profgate::record {

/// The fields of git's output, each of which ends with `terminator`.
[[nodiscard]] inline std::vector<std::string> terminated_fields(std::string_view text, char terminator) {
  const auto fields = split(text, terminator);
  return {fields.begin(), fields.end() - 1};
}

}  // namespace profgate::record
