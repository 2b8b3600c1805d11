// What compare, run, explain and accept share: the rules and the diff that they judge by.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "profgate/record/baseline_rules.hpp"
#include "profgate/report/describe.hpp"
#include "profgate/verdict/judge.hpp"

namespace profgate::cli {

struct Gate {
  Policy policy;
  JudgeOptions options;
  std::string source_root;                ///< For DescribeOptions.
  std::vector<std::string> rule_changes;  ///< For Result::rule_changes.
  std::string reproduce;                  ///< If set, replaces the command line in reports.
  std::string rules_choice;
  std::string rules_commit;  ///< Where the baseline's rules came from, if from a commit.
  std::vector<Waiver> merged_waivers;

  /// Brings back the merged waivers that are newer than the baseline's profiles, which lack their cost.
  void keep_needed_waivers(std::span<const Workload> workloads);

  [[nodiscard]] DescribeOptions describing(bool full_detail = false) const {
    return {options.patch, source_root, full_detail};
  }
};

/// --rules, --confidence, --diff and their kin.
class GateOptions {
 public:
  explicit GateOptions(Options& options);

  /// Reads the rules and the diff. Call after Options::parse. Unless an option says where the baseline's
  /// rules are, they are those of `baseline`, if given.
  [[nodiscard]] Gate load(std::optional<Checkout> baseline = {}) const;
  /// The value of --rules; may be empty.
  [[nodiscard]] const std::string& rules() const { return rules_; }

 private:
  std::string rules_;
  std::string base_rules_;
  std::string rules_from_;
  std::string reproduce_;
  bool no_new_waivers_ = false;
  std::string confidence_;
  std::string diff_;
  std::string source_root_;
};

/// Adds what the command line knows to a result: the edits to the rules, and how to repeat the command.
void add_invocation(Result& result, const Gate& gate, std::string_view command, const Arguments& arguments);

}  // namespace profgate::cli
