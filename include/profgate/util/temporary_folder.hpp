#pragma once

#include <filesystem>

namespace profgate {

/// A private folder under TMPDIR, removed with all that it holds.
class TemporaryFolder {
 public:
  /// Takes the path `wanted` if an earlier TemporaryFolder could have had it, and it is free.
  explicit TemporaryFolder(const std::filesystem::path& wanted);
  TemporaryFolder() : TemporaryFolder(std::filesystem::path()) {}
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// Removes all that it holds.
  void clear() const;
  /// Absolute, and free of symbolic links.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace profgate
