// Reads the user's git repository. Only an explicit fetch writes to it.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace profgate::record {

/// Changes to the environment that keep a hook's variables from pointing git at the user's repository.
[[nodiscard]] std::vector<std::string> without_git_variables();

struct CheckoutOptions {
  bool lfs_contents = true;       ///< Else the files of Git LFS stay pointers.
  bool fetch_submodules = false;  ///< Else a submodule's commit that the clone lacks is an error.
};

/// One file's difference between two commits.
struct ChangedFile {
  std::string path;
  bool added = false;
  bool deleted = false;
  bool is_regular = true;  ///< On neither side a link or a submodule.
};

class Repository {
 public:
  /// The repository around `folder`. Throws if there is none.
  explicit Repository(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// The full id of the commit that `ref` names in this clone.
  [[nodiscard]] std::optional<std::string> find(const std::string& ref) const;
  /// The full id of the commit that `ref` names, or of its merge base with HEAD. Throws if there is none.
  [[nodiscard]] std::string baseline_commit(const std::string& ref, bool exact) const;
  /// The first line of its message.
  [[nodiscard]] std::string subject_of(const std::string& commit) const;
  [[nodiscard]] bool is_shallow() const;
  /// The files that git neither tracks nor ignores, relative to the root.
  [[nodiscard]] std::vector<std::string> untracked_files() const;
  /// The diff from `commit` to the working tree, untracked source files included. Works in `scratch`.
  [[nodiscard]] std::string patch_since(const std::string& commit,
                                        const std::filesystem::path& scratch) const;
  [[nodiscard]] std::string patch_between(const std::string& from, const std::string& to) const;
  [[nodiscard]] std::vector<ChangedFile> changes_between(const std::string& from,
                                                         const std::string& to) const;
  /// Makes `target` a repository of its own at `commit`, with the submodules that are checked out here. If it
  /// is one already, only the files that differ are written.
  void check_out(const std::string& commit, const std::filesystem::path& target,
                 CheckoutOptions options = {}) const;
  /// What `file` was called in `commit`, if it has been moved since; else empty. Both are relative to the
  /// root.
  [[nodiscard]] std::filesystem::path former_name(const std::filesystem::path& file,
                                                  const std::string& commit) const;

  /// Fetches a commit, branch or tag from `origin`, and returns its commit. A shallow clone gets that many
  /// commits of its history, and a full one is not made shallow. Throws CommandFailed.
  std::string fetch(const std::string& name, std::size_t depth = 1) const;  // NOLINT(*-nodiscard)

  /// Its standard output. Throws CommandFailed.
  std::string git(std::vector<std::string> arguments,  // NOLINT(*-nodiscard)
                  const std::vector<std::string>& environment = {}) const;
  [[nodiscard]] std::vector<std::string> git_lines(std::vector<std::string> arguments) const;
  /// Its first line, or nothing if git fails.
  [[nodiscard]] std::optional<std::string> try_git(std::vector<std::string> arguments) const;
  /// Where git keeps a file of its own, such as "objects".
  [[nodiscard]] std::filesystem::path git_path(const std::string& name) const;

 private:
  [[nodiscard]] std::string git_line(std::vector<std::string> arguments) const;
  [[nodiscard]] std::map<std::filesystem::path, std::filesystem::path> renames_since(
      const std::string& commit) const;

  std::filesystem::path root_;
};

}  // namespace profgate::record
