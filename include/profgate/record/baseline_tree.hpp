// The baseline commit's checkout, set against the user's working tree.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "profgate/record/build_cache.hpp"
#include "profgate/record/commit_tree.hpp"

namespace profgate {

class BaselineTree {
 public:
  /// Checks out the merge base of HEAD and `ref`, or with `exact`, `ref` itself. Throws if that is what the
  /// working tree holds.
  BaselineTree(RunContext& context, const std::string& ref, bool exact, CacheSettings cache);

  /// Runs a shell command line in both trees, unless the cache has the baseline's result. Throws if the
  /// baseline's build reads the candidate's sources.
  void build(const std::string& command);
  /// Call after the first runs. Throws if the baseline ran the candidate's code or lacked its input, or if
  /// the candidate was not rebuilt. Where file times suggest the last, it takes further builds to tell.
  void check_sides(const Recorder& base, Recorder& candidate) const;

  [[nodiscard]] const CommitTree& checkout() const { return tree_; }
  [[nodiscard]] const std::string& commit() const { return commit_; }
  [[nodiscard]] const std::filesystem::path& root() const { return tree_.root(); }
  /// From the baseline to the working tree, as it was before the build.
  [[nodiscard]] const std::string& patch() const { return patch_; }

 private:
  std::optional<FileTrace> build_watching_edits(bool traced);
  void check_sources(const Recorder& base) const;
  void check_rebuilt(const Recorder& base, Recorder& candidate) const;
  [[nodiscard]] std::optional<std::filesystem::path> rebuild_with(
      const std::vector<std::filesystem::path>& edits) const;

  RunContext* context_;
  CacheSettings cache_;
  std::string commit_;
  CommitTree tree_;
  std::filesystem::path user_root_;
  std::string patch_;
  std::string build_;
  std::vector<std::filesystem::path> edits_;  ///< The files that the patch adds or changes.
  /// Those of them that the baseline's build may have read.
  std::vector<std::filesystem::path> build_inputs_;
};

}  // namespace profgate
