// Searches a repository's history for the first commit that fails. It only chooses what to compare.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "profgate/record/repository.hpp"

namespace profgate {

enum class Trial { passes, inconclusive, fails, unmeasured };
/// Compares a commit with an earlier one. About `steps_left` comparisons remain, this one included.
using CompareCommits =
    std::function<Trial(const std::string& base, const std::string& commit, std::size_t steps_left)>;

struct Bisection {
  std::string
      good;  ///< What the commits were compared with. In a merged branch, the commit that it left from.
  std::string bad;     ///< The newest commit that could be measured; empty if none could.
  std::string first;   ///< The first that fails against `good`; empty if `bad` does not.
  std::string before;  ///< The nearest earlier commit that could be measured.
  std::vector<std::string>
      passed_over;  ///< Those between `before` and `first`, any of which may be to blame.
  bool before_was_inconclusive = false;
  Trial alone = Trial::fails;  ///< `first` against `before`.
  std::size_t commits_up_to_first = 0;
  std::size_t commits_after_first = 0;
  std::string merge;  ///< The merge that brought `first` in, if it lies on a branch.
};

/// `good` is an ancestor of `bad`. Where a merge is the first to fail, the search goes on in the merged
/// branch.
[[nodiscard]] Bisection bisect(const record::Repository& repository, const std::string& good,
                               const std::string& bad, const CompareCommits& compare);

}  // namespace profgate
