// Questions about paths that never throw.
#pragma once

#include <filesystem>

namespace profgate::record {

/// By their names alone. A folder is within itself.
[[nodiscard]] inline bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  const std::filesystem::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

/// A link that leads nowhere counts.
[[nodiscard]] inline bool is_present(const std::filesystem::path& path) {
  std::error_code unusable;
  return std::filesystem::exists(std::filesystem::symlink_status(path, unusable));
}

}  // namespace profgate::record
