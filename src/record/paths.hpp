// Questions about paths that never throw.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace profgate::record {

/// By their names alone. A folder is within itself.
[[nodiscard]] bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Under /proc, /sys or /dev.
[[nodiscard]] bool is_kernel_file(const std::filesystem::path& path);
/// A link that leads nowhere counts.
[[nodiscard]] bool is_present(const std::filesystem::path& path);

/// Those of the paths that lie in `folder`, relative to it: as they are spelled, and with links resolved.
[[nodiscard]] std::set<std::filesystem::path> paths_within(const std::set<std::string>& paths,
                                                           const std::filesystem::path& folder);

/// For a message: "`a.h`, `b.h`, `c.h` and more".
[[nodiscard]] std::string first_few(const std::vector<std::string>& paths);

}  // namespace profgate::record
