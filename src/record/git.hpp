// Reads the user's git repository, and never writes to it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace profgate::record {

/// Changes to the environment that keep a hook's variables from pointing git at the user's repository.
[[nodiscard]] std::vector<std::string> without_git_variables();

class Repository {
 public:
  /// The repository around `folder`. Throws if there is none.
  explicit Repository(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// The full id of the commit that `ref` names, or of its merge base with HEAD.
  [[nodiscard]] std::string baseline_commit(const std::string& ref, bool exact) const;
  /// The files that git neither tracks nor ignores, relative to the root.
  [[nodiscard]] std::vector<std::string> untracked_files() const;
  /// The diff from `commit` to the working tree, untracked source files included. Works in `scratch`.
  [[nodiscard]] std::string patch_since(const std::string& commit,
                                        const std::filesystem::path& scratch) const;
  /// Makes `target` a repository of its own at `commit`, with the submodules that are checked out here.
  void check_out(const std::string& commit, const std::filesystem::path& target,
                 const std::vector<std::string>& environment = {}) const;
  /// What `file` was called in `commit`, if it has been moved since; else empty. Both are relative to the
  /// root.
  [[nodiscard]] std::filesystem::path former_name(const std::filesystem::path& file,
                                                  const std::string& commit) const;

 private:
  /// Its standard output. Throws CommandFailed.
  std::string git(std::vector<std::string> arguments,  // NOLINT(*-nodiscard)
                  const std::vector<std::string>& environment = {}) const;
  [[nodiscard]] std::string git_line(std::vector<std::string> arguments) const;
  [[nodiscard]] std::filesystem::path git_path(const std::string& name) const;
  [[nodiscard]] std::map<std::filesystem::path, std::filesystem::path> renames_since(
      const std::string& commit) const;
  void check_out_files(const std::string& commit, const std::filesystem::path& target,
                       std::vector<std::string> environment) const;

  std::filesystem::path root_;
};

}  // namespace profgate::record
