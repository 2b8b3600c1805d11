// Finds whether a change edits a benchmark or a test itself, and not only the code that it measures.
#pragma once

#include <optional>
#include <span>

#include "profgate/attribute/blame.hpp"
#include "profgate/diff/patch.hpp"
#include "profgate/model/evidence.hpp"

namespace profgate {

/// The first such line, as the diff names it.
[[nodiscard]] std::optional<Location> own_edit(const Evidence& candidate, std::span<const PatchedFile> patch);

}  // namespace profgate
