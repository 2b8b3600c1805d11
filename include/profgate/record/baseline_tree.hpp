// A temporary checkout of the baseline commit, to set against the user's working tree.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "profgate/record/recorder.hpp"

namespace profgate {

class BaselineTree {
 public:
  /// Checks out the merge base of HEAD and `ref`, or with `exact`, `ref` itself, in the scratch folder.
  BaselineTree(RunContext& context, const std::string& ref, bool exact);

  /// Runs a shell command line in both trees.
  void build(const std::string& command);
  /// The same command in the baseline's tree: paths into the working tree are moved there too.
  [[nodiscard]] ProcessRequest counterpart(const ProcessRequest& candidate) const;

  /// Why the baseline's command may have failed: the files that only the working tree has. May be empty.
  [[nodiscard]] std::string explain_failure(const ProcessRequest& candidate) const;
  /// Call after the first runs. Throws if the baseline ran the candidate's code, or without its input.
  void check_independence(const Recorder& base, Recorder& candidate) const;

  [[nodiscard]] const std::string& commit() const { return commit_; }
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// From the baseline to the working tree, as it was before the build.
  [[nodiscard]] const std::string& patch() const { return patch_; }

 private:
  [[nodiscard]] std::string relocated(std::string word) const;
  [[nodiscard]] std::vector<std::string> missing_inputs(const ProcessRequest& candidate) const;
  [[nodiscard]] std::string describe_baseline() const;

  RunContext* context_;
  std::filesystem::path user_root_;
  std::vector<std::string> user_root_spellings_;  ///< Also the one through the symbolic links in $PWD.
  std::filesystem::path root_;
  std::filesystem::path folder_;  ///< Matches the user's current folder.
  std::string commit_;
  std::string patch_;
  std::vector<std::string> untracked_;
  std::filesystem::file_time_type checked_out_at_;
};

}  // namespace profgate
