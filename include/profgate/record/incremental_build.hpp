// Builds one commit after another in the same checkout, and gives what a fresh build of each would.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "profgate/record/commit_tree.hpp"

namespace profgate {

/// The build's own list of dependencies is not trusted: a Makefile often lacks a header, or itself. So what
/// an edit may have outdated is deleted first, and an edit to anything but source files starts afresh.
class IncrementalBuild {
 public:
  /// `command` is a shell command line.
  IncrementalBuild(RunContext& context, std::string command);

  /// Does nothing if that commit is the one built last. Throws BuildFailed if a fresh build of it fails.
  void build(const std::string& commit);
  [[nodiscard]] bool holds(const std::string& commit) const { return is_built_ && tree_.commit() == commit; }

  [[nodiscard]] const CommitTree& tree() const { return tree_; }
  /// For Subject::memory. It is emptied when another commit is built.
  [[nodiscard]] RunMemory& memory() { return memory_; }

 private:
  [[nodiscard]] bool needs_fresh_build(const record::ChangedFile& change) const;
  /// False if only a fresh build will do.
  [[nodiscard]] bool update(const std::string& commit);
  /// Returns what the build opened in the tree.
  std::set<std::filesystem::path> run_build();

  CommitTree tree_;
  std::string command_;
  RunMemory memory_;
  bool is_built_ = false;
  bool is_traced_ = false;  ///< The two sets below hold all that the builds since the last fresh one used.
  std::set<std::filesystem::path> opened_;
  std::set<std::filesystem::path> looked_up_;
  std::set<std::filesystem::path> built_files_;  ///< All that the tree held after the last build.
};

}  // namespace profgate
