// Lists the commits that bisect and backfill go through.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profgate/record/repository.hpp"

namespace profgate {

/// A line of descent from `ancestor` to `commit`, oldest first and with both. It takes first parents where
/// it can, so a merged branch is one step.
[[nodiscard]] std::vector<std::string> line_of_descent(const record::Repository& repository,
                                                       const std::string& ancestor,
                                                       const std::string& commit);

struct DatedCommit {
  std::string hash;
  std::int64_t date = 0;  ///< When it was committed, in seconds since 1970.
};

/// The first parents in "A..B", "DATE..B" or all of "B", oldest first: the newest, and every `step`th counted
/// from the first commit of all, so that the choice stays the same as the range moves on.
[[nodiscard]] std::vector<DatedCommit> commits_in_range(const record::Repository& repository,
                                                        const std::string& range, std::size_t step);

}  // namespace profgate
