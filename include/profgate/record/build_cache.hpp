// Keeps built checkouts between runs. An entry is used only while everything that its build read is
// unchanged.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "profgate/record/commit_tree.hpp"

namespace profgate {

struct CacheSettings {
  std::filesystem::path folder;  ///< Empty for no cache.
  std::uint64_t most_bytes = 0;
};

/// Built files hold their own paths, so a commit is always checked out in the same place, which this names.
[[nodiscard]] std::filesystem::path cached_place(const std::string& commit);

/// The cache's entry for one build. No fault of the cache is an error: the commit is then built again.
class CachedBuild {
 public:
  /// `tree` is freshly checked out, and must outlive this.
  CachedBuild(CacheSettings settings, CommitTree& tree, std::string command);

  /// False if there is no cache, or another run of profgate holds the commit's place.
  [[nodiscard]] bool is_usable() const { return !entry_.empty(); }
  /// Puts the built files into the tree, and returns the files of the tree that their build opened.
  [[nodiscard]] std::optional<std::set<std::filesystem::path>> restore() const;
  /// Call straight after the build. Returns why it was not kept, or empty text.
  [[nodiscard]] std::string keep(const FileTrace& trace) const;

 private:
  [[nodiscard]] std::string obstacle(const FileTrace& trace) const;
  void write_entry(const FileTrace& trace) const;

  CacheSettings settings_;
  CommitTree* tree_;
  std::string command_;
  std::string entry_;  ///< The path of its two files, without their extensions.
  std::filesystem::file_time_type started_at_ = std::filesystem::file_time_type::clock::now();
};

}  // namespace profgate
