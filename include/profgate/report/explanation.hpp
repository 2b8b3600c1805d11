#pragma once

#include <span>
#include <string>

#include "profgate/rules/explain.hpp"

namespace profgate {

/// For a terminal.
[[nodiscard]] std::string render_explanations(std::span<const Explanation> explanations, bool colour);

}  // namespace profgate
