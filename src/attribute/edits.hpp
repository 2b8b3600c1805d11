// Finds the functions that a patch edits.
#pragma once

#include <map>
#include <span>
#include <string_view>

#include "profgate/attribute/suspects.hpp"

namespace profgate {

/// "unsigned Index::hash(Key key) {" gives "Index::hash".
[[nodiscard]] std::string_view defined_name(std::string_view definition);

/// Only those that ran in the candidate.
[[nodiscard]] std::map<PairId, FunctionEdits> find_edits(const Comparison& comparison,
                                                         std::span<const PatchedFile> patch);

}  // namespace profgate
