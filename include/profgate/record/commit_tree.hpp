// A temporary checkout of a commit, in which the user's own build and command can run.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "profgate/record/recorder.hpp"
#include "profgate/record/relocation.hpp"
#include "profgate/record/repository.hpp"
#include "profgate/util/file_trace.hpp"

namespace profgate {

/// A commit's build ended in failure, as opposed to being refused or interrupted.
class BuildFailed : public CommandFailed {
 public:
  using CommandFailed::CommandFailed;
};

class CommitTree {
 public:
  /// For the repository around the current folder. It is empty until check_out(). `role` names the tree in
  /// messages: "the baseline". `place` is as for TemporaryFolder.
  CommitTree(RunContext& context, std::string role, const std::filesystem::path& place = {});

  /// Leaves nothing of what the tree held before.
  void check_out(const std::string& commit);
  /// Rewrites only the files that differ, and keeps what was built.
  void move_to(const std::string& commit);
  /// Runs a shell command line, and throws BuildFailed if it fails. With `traced`, returns the files that it
  /// used, unless they cannot be known; to find that out may take a second build, in a fresh checkout.
  std::optional<FileTrace> build(const std::string& command, bool traced);

  /// The user's command in this tree: paths into the working tree are moved here, in its environment too.
  [[nodiscard]] ProcessRequest counterpart(const ProcessRequest& users) const;
  /// The same, with this commit's provenance, and with `label` for its own.
  [[nodiscard]] Subject counterpart(const Subject& users, std::string label) const;
  /// Throws the failure of the user's command in this tree. If it has no cure, it gets the files that only
  /// the working tree has.
  [[noreturn]] void throw_explained(const CommandFailed& failure, const ProcessRequest& users) const;
  /// Call after the first runs. Throws if they ran code from outside the tree, or lacked an input. Warns
  /// `reported` if nothing shows that they ran the tree's own.
  void check_runs(const Recorder& runs, const ProcessRequest& users, Recorder& reported) const;

  [[nodiscard]] const record::Repository& repository() const { return repository_; }
  [[nodiscard]] const std::string& commit() const { return commit_; }
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// Holds the root, and whatever a build puts beside it.
  [[nodiscard]] const std::filesystem::path& place() const { return place_.path(); }
  /// "the baseline (5c0ffee12345)"
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] std::string explain_failure(const ProcessRequest& users) const;
  [[nodiscard]] std::vector<std::string> missing_inputs(const ProcessRequest& users) const;

  RunContext* context_;
  std::string role_;
  record::Repository repository_;
  TemporaryFolder place_;
  Launcher launcher_{place_.path()};  ///< Also removes the tree if profgate is killed.
  std::filesystem::path root_;
  std::filesystem::path folder_;  ///< Matches the user's current folder.
  Relocation relocation_;
  std::vector<std::string> environment_;
  std::vector<std::string> untracked_;
  std::string commit_;
  std::filesystem::file_time_type checked_out_at_ = std::filesystem::file_time_type::max();  ///< At first.
  bool can_trace_ = true;
};

}  // namespace profgate
