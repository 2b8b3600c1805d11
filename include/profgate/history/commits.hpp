// Asks git about the repository around the working folder.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace profgate {

struct Commit {
  std::string hash;
  std::int64_t date = 0;  ///< When it was committed, in seconds since 1970.
};

/// Nothing if git, the repository or the commit is missing.
[[nodiscard]] std::optional<Commit> find_commit(const std::string& reference);

}  // namespace profgate
