// Cost often shows up away from its cause. This finds the edited function nearest to a culprit.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profgate/diff/comparison.hpp"
#include "profgate/diff/patch.hpp"

namespace profgate {

struct Edit {
  PairId function = no_pair;  ///< The function that ran the edited line.
  std::string name;           ///< Of the edited function, if it was inlined into `function`; else empty.
  std::string file;           ///< As in the diff.
  std::uint32_t line = 0;
};

/// The one place in the source that a patch changes, if there is only one. Its `function` is no_pair, and its
/// name is that of the macro, function or file.
[[nodiscard]] std::optional<Edit> only_edit(std::span<const PatchedFile> patch);

class Suspects {
 public:
  /// Both arguments must outlive this.
  Suspects(const Comparison& comparison, std::span<const PatchedFile> patch);

  /// Prefers the culprit, then the other `members` of its cause, its callees, its callers and their callees.
  /// Without a call graph, it goes by what the culprit's counts and file suggest.
  [[nodiscard]] std::optional<Edit> nearest(PairId culprit, std::span<const PairId> members) const;
  [[nodiscard]] std::span<const PatchedFile> patch() const { return patch_; }

 private:
  const Comparison* comparison_;
  std::span<const PatchedFile> patch_;
  std::vector<Edit> edits_;  ///< The first in each function that ran.
};

}  // namespace profgate
