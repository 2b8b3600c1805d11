// A temporary checkout of the baseline commit, to set against the user's working tree.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "profgate/record/recorder.hpp"
#include "profgate/record/relocation.hpp"

namespace profgate {

class BaselineTree {
 public:
  /// Checks out the merge base of HEAD and `ref`, or with `exact`, `ref` itself, in the scratch folder.
  /// Throws if that is what the working tree holds.
  BaselineTree(RunContext& context, const std::string& ref, bool exact);

  /// Runs a shell command line in both trees. Throws if the baseline's build reads the candidate's sources.
  void build(const std::string& command);
  /// The same command in the baseline's tree: paths into the working tree are moved there, in its environment
  /// too.
  [[nodiscard]] ProcessRequest counterpart(const ProcessRequest& candidate) const;

  /// Why the baseline's command may have failed: the files that only the working tree has. May be empty.
  [[nodiscard]] std::string explain_failure(const ProcessRequest& candidate) const;
  /// Call after the first runs. Throws if the baseline ran the candidate's code or lacked its input, or if
  /// the candidate was not rebuilt. Where file times suggest the last, it takes further builds to tell.
  void check_sides(const Recorder& base, Recorder& candidate) const;

  [[nodiscard]] const std::string& commit() const { return commit_; }
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// From the baseline to the working tree, as it was before the build.
  [[nodiscard]] const std::string& patch() const { return patch_; }

 private:
  void check_independence(const Recorder& base, Recorder& candidate) const;
  void check_sources(const Recorder& base) const;
  void check_rebuilt(const Recorder& base, Recorder& candidate) const;
  [[nodiscard]] std::optional<std::filesystem::path> rebuild_with(
      const std::vector<std::filesystem::path>& edits) const;
  [[nodiscard]] std::vector<std::string> missing_inputs(const ProcessRequest& candidate) const;
  [[nodiscard]] std::string describe_baseline() const;

  RunContext* context_;
  std::filesystem::path user_root_;
  std::filesystem::path root_;
  std::filesystem::path folder_;  ///< Matches the user's current folder.
  Relocation relocation_;
  std::vector<std::string> environment_;
  ProcessRequest build_;
  std::string commit_;
  std::string patch_;
  std::vector<std::filesystem::path> edits_;  ///< The files that the patch adds or changes.
  std::vector<std::filesystem::path>
      build_inputs_;  ///< Those of them that the baseline's build may have read.
  std::vector<std::string> untracked_;
  std::filesystem::file_time_type checked_out_at_;
};

}  // namespace profgate
