// Chooses which of a run's processes go into its profile.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profgate::record {

/// The executable and the libraries of one process, from a fork or an exec to an exec or its end.
using ProcessCode = std::set<std::string, std::less<>>;

/// With `only` (see is_one_of), the processes of those programs. Otherwise all but those that ran nothing
/// except the system's own code, such as the shell or the Python of a load script: no change reaches those,
/// and their cost varies. If there are no others, they are all kept.
[[nodiscard]] std::vector<bool> choose_processes(std::span<const ProcessCode> processes,
                                                 std::span<const std::string> only);

/// Removes the callgrind files of the processes that are not chosen.
void keep_chosen_dumps(const std::filesystem::path& folder, std::span<const std::string> only);

/// The samples of the chosen processes, from `perf script --show-task-events --show-mmap-events -F +pid`.
/// Each exec must appear as a fork from process 0.
[[nodiscard]] std::string chosen_samples(std::string_view script, std::span<const std::string> only);

}  // namespace profgate::record
