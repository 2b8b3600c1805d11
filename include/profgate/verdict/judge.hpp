// Evidence and a policy in, a judgement out. Nothing here changes its input, or reads a file or a clock.
#pragma once

#include <string>
#include <vector>

#include "profgate/attribute/blame.hpp"
#include "profgate/diff/patch.hpp"
#include "profgate/verdict/judgement.hpp"

namespace profgate {

struct JudgeOptions {
  std::vector<PatchedFile> patch;  ///< From baseline to candidate; may be empty.
  std::string today;               ///< YYYY-MM-DD, for waivers that expire.
  /// The part of the allowed error rate that this call may spend; below 1 for one look of a sequential test.
  double error_share = 1;
  /// The workloads of the whole suite, where this call judges only some of them: a shard, or one at a time.
  std::size_t suite_size = 0;
  bool time_required = false;  ///< Unchanged counts alone are no pass, unless they are a benchmark's.
};

/// Throws if the sides have nothing in common or cannot be trusted. A part of a suite need have nothing in
/// common.
[[nodiscard]] Judgement judge(std::vector<Sides> workloads, const Policy& policy,
                              const JudgeOptions& options);

/// Whether a waiver can accept it. None mends a lack of data.
[[nodiscard]] bool is_waivable(const Decision& decision);
/// The waiver that accepts it, with `margin` (a fraction) to spare, and without a reason. `function` is the
/// name of its function, if it has one.
[[nodiscard]] Waiver waiver_for(const Decision& decision, std::string function, double margin);

/// Looks up the blame behind decisions. The workload and the patch must outlive it.
class BlameIndex {
 public:
  /// `source_root` stands for that of a side that names none.
  BlameIndex(const WorkloadJudgement& workload, std::span<const PatchedFile> patch,
             const std::string& source_root);

  /// The decision is about a function. `in_full` adds the path, lines and suspect, which takes longer.
  [[nodiscard]] Blame of(const Decision& decision, bool in_full);
  [[nodiscard]] const SourceRoots& roots() const { return roots_; }

 private:
  const WorkloadJudgement* workload_;
  std::span<const PatchedFile> patch_;
  SourceRoots roots_;
  std::map<const Attribution*, Suspects> suspects_;
};

/// [decision]: the name that a waiver gives its function. A long one loses its template arguments and
/// parameters if no other function then shares it. Empty for a total.
[[nodiscard]] std::vector<std::string> waiver_names(const WorkloadJudgement& workload);

}  // namespace profgate
