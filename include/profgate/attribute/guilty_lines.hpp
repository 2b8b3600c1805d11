// Where a function's cost comes from: the path to it, and the lines within it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profgate/diff/comparison.hpp"
#include "profgate/diff/patch.hpp"

namespace profgate {

/// The costliest chain of callers from `main`, or the root, down to and including the function.
[[nodiscard]] std::vector<FunctionId> hot_path(const Side& side, FunctionId id);

/// Whether most of a function's cost falls on its lines in the same shares on both sides, as it does when the
/// same code only runs more or less often. True if the lines are not known.
[[nodiscard]] bool runs_alike(const Comparison& comparison, PairId id);

struct GrownLine {
  std::string_view file;
  std::uint32_t line;  ///< In the candidate.
  BeforeAfter cost;
};

/// The lines of a function that cost more, most first. Edits shift lines, so they are paired by their counts
/// and order before their numbers. Of lines with equal counts, those that `patch` changes are taken as new.
/// Where call sites are known, a line also bears its calls to library code and to `members`.
[[nodiscard]] std::vector<GrownLine> grown_lines(const Comparison& comparison, PairId id,
                                                 std::span<const PairId> members = {},
                                                 std::span<const PatchedFile> patch = {});

}  // namespace profgate
