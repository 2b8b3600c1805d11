#include "cli/gate.hpp"

#include "profgate/diff/patch.hpp"
#include "profgate/rules/load.hpp"
#include "profgate/rules/trusted.hpp"
#include "profgate/util/dates.hpp"
#include "profgate/util/input.hpp"
#include "profgate/util/shell_word.hpp"

namespace profgate::cli {
namespace {

/// Options that choose reports, or name files that only a CI job has, are no part of repeating a comparison.
bool is_incidental(std::string_view option) {
  return option == "--format" || option == "-f" || option == "--output" || option == "-o" ||
         option == "--report" || option == "--source-url" || option == "--base-rules";
}

}  // namespace

GateOptions::GateOptions(Options& options) {
  options.value("rules", "FILE", "a rules file or preset; default: the nearest .profgate.yml", rules_)
      .value("base-rules", "FILE", "gate by the baseline's rules, taking only new waivers from --rules",
             base_rules_)
      .flag("no-new-waivers", "with --base-rules, do not take new waivers either", no_new_waivers_)
      .value("confidence", "LEVEL", "such as 99%; 'none' compares noisy figures as they stand", confidence_)
      .value("diff", "FILE", "a unified diff of the change, to point at the edited function", diff_)
      .value("source-root", "DIR", "report paths relative to this; default: the git root", source_root_);
}

Gate GateOptions::load() const {
  Gate gate;
  if (base_rules_.empty()) {
    gate.policy = load_policy(rules_);
  } else {
    TrustedRules trusted = load_trusted_policy(base_rules_, rules_, !no_new_waivers_);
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
  gate.options.source_root = source_root(source_root_);
  return gate;
}

void complete(Result& result, const Gate& gate, std::string_view command, const Arguments& arguments) {
  result.rule_changes = gate.rule_changes;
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
