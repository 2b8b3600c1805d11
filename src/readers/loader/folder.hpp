// Finds the profiles in a folder, which may be a whole build tree.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profgate/util/input.hpp"
#include "readers/loader/recognise.hpp"

namespace profgate::readers::loader {

struct FoundFile {
  Input input;
  const KnownFormat* known = nullptr;  ///< Null if it holds_workloads().
};

struct Findings {
  std::vector<FoundFile> files;    ///< Sorted by name.
  std::vector<Input> unconverted;  ///< Such as perf.data.
  std::optional<Error> near_miss;  ///< If no profile was found: why a file that is nearly one is none.
  std::vector<std::string> warnings;
};

/// Throws if a file that must be a profile is empty, damaged or unreadable.
[[nodiscard]] Findings search_folder(const std::string& folder);

}  // namespace profgate::readers::loader
