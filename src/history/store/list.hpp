// The two halves of list_store.
#pragma once

#include <string>
#include <vector>

#include "profgate/history/store.hpp"

namespace profgate::history {

/// Sorted. Links and hidden folders are not followed, so nothing outside the store is taken for a part of it.
[[nodiscard]] std::vector<std::string> run_paths(const std::string& store, std::vector<std::string>& debris);
[[nodiscard]] StoreListing read_runs(const std::vector<std::string>& paths);

}  // namespace profgate::history
