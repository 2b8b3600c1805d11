#include "cli/gate.hpp"

#include <algorithm>
#include <set>

#include "profgate/diff/patch.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/policy/trusted.hpp"
#include "profgate/policy/values.hpp"
#include "profgate/policy/waivers.hpp"
#include "profgate/report/other_baseline.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/shell_word.hpp"

namespace profgate::cli {
namespace {

/// Options that choose reports, or name files that only a CI job has, are no part of repeating a comparison.
bool is_incidental(std::string_view option) {
  return option == "--format" || option == "-f" || option == "--output" || option == "-o" ||
         option == "--report" || option == "--source-url" || option == "--base-rules" ||
         option == "--cache" || option == "--cache-size";
}

/// Empty if this clone lacks the commit, or its rules cannot be read.
std::set<std::string> waivers_in(const std::string& commit, const std::string& choice) try {
  const TemporaryFolder folder;
  const std::string rules = find_rules_of_sides(check_out_for_rules(commit, folder), choice).base;
  std::set<std::string> texts;
  std::ranges::transform(load_policy(rules).waivers, std::inserter(texts, texts.end()), waiver_text);
  return texts;
} catch (const Error&) {
  return {};
}

}  // namespace

void Gate::keep_needed_waivers(std::span<const Workload> workloads) {
  std::set<std::string> older_commits;
  for (const Workload& workload : workloads) {
    if (const std::string& commit = workload.base.provenance.commit;
        !rules_commit.empty() && !rules_commit.starts_with(commit)) {
      older_commits.insert(commit);
    }
  }
  for (auto commit = older_commits.begin(); commit != older_commits.end() && !merged_waivers.empty();
       ++commit) {
    const auto spent = waivers_in(*commit, rules_choice);
    const auto needed = std::ranges::stable_partition(
        merged_waivers, [&](const Waiver& waiver) { return spent.contains(waiver_text(waiver)); });
    policy.waivers.insert(policy.waivers.begin(), needed.begin(), needed.end());
    merged_waivers.erase(needed.begin(), needed.end());
  }
}

GateOptions::GateOptions(Options& options) {
  options.value("rules", "FILE", "a rules file or preset; default: the nearest .profgate.yml", rules_)
      .value("base-rules", "FILE", "gate by the baseline's rules, taking only new waivers from --rules",
             base_rules_)
      .value("rules-from", "REF", "as --base-rules, with the rules that this commit holds", rules_from_)
      .flag("no-new-waivers", "with the baseline's rules, do not take new waivers either", no_new_waivers_)
      .value("confidence", "LEVEL", "such as 99%; 'none' compares noisy figures as they stand", confidence_)
      .value("diff", "FILE", "a unified diff of the change, to point at the edited function", diff_)
      .value("source-root", "DIR", "report paths relative to this; default: the git root", source_root_)
      .value("reproduce", "COMMAND", "what reports suggest for repeating this; default: this command",
             reproduce_);
}

Gate GateOptions::load(std::optional<Checkout> baseline) const {
  if (!base_rules_.empty() && !rules_from_.empty()) {
    throw Error("give --base-rules or --rules-from, not both");
  }
  Gate gate{.reproduce = reproduce_, .rules_choice = rules_};
  std::optional<TemporaryFolder> folder;
  if (!rules_from_.empty()) {
    baseline = check_out_for_rules(rules_from_, folder.emplace());
  }
  RulesOfSides rules{base_rules_, rules_};
  if (baseline && base_rules_.empty()) {
    rules = find_rules_of_sides(*baseline, rules_);
    gate.rules_commit = baseline->commit;
  }
  if (rules.base.empty()) {
    gate.policy = load_policy(rules.candidate);
  } else {
    TrustedRules trusted = load_trusted_policy(rules.base, rules.candidate, !no_new_waivers_);
    gate.merged_waivers = std::move(trusted.merged_waivers);
    gate.policy = std::move(trusted.policy);
    gate.rule_changes = std::move(trusted.changes);
  }
  if (!confidence_.empty()) {
    gate.policy.confidence = parse_confidence(confidence_);
  }
  if (!diff_.empty()) {
    const Input diff = Input::open(diff_);
    gate.options.patch = parse_patch(diff.content(), diff.name());
  }
  gate.options.today = current_date();
  gate.source_root = source_root(source_root_);
  return gate;
}

void add_invocation(Result& result, const Gate& gate, std::string_view command, const Arguments& arguments) {
  result.rule_changes = gate.rule_changes;
  if (std::string warning = other_baseline_warning(result, gate.rules_commit); !warning.empty()) {
    result.warnings.insert(result.warnings.begin(), std::move(warning));
  }
  if (!gate.reproduce.empty()) {
    result.reproduce = gate.reproduce;
    return;
  }
  result.reproduce = "profgate " + std::string(command);
  bool in_options = true;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view word = arguments[i];
    const std::string_view option = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
    in_options = in_options && word != "--";
    if (in_options && is_incidental(option)) {
      i += option == word ? 1 : 0;
    } else {
      result.reproduce += " " + shell_word(word);
    }
  }
}

}  // namespace profgate::cli
