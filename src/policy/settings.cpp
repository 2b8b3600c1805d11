#include "policy/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "policy/yaml_tree.hpp"
#include "profgate/policy/waivers.hpp"
#include "profgate/util/text.hpp"

namespace profgate::language {
namespace {

std::string percent_text(double fraction) { return fmt::format("{:.12g}%", fraction * 100); }

std::string patterns_text(std::vector<std::string> patterns) {
  std::ranges::transform(patterns, patterns.begin(), yaml_scalar);
  return patterns.size() == 1 ? patterns.front() : "[" + join(patterns, ", ") + "]";
}

std::string reaction_text(Reaction reaction) {
  return std::string(reaction_names.at(static_cast<std::size_t>(reaction)));
}

std::string workload_limits_text(const Policy& policy, const WorkloadLimits& entry) {
  std::string text = "{match: " + patterns_text(entry.match.alternatives());
  for (const auto& [section, key, limit] : entry.edits) {
    text += fmt::format(", {}.{}: {}", limit_sections(policy).at(section).first, limit_keys.at(key).first,
                        limit ? limit->text : "none");
  }
  return text + (entry.min_impact ? ", functions.min_impact: " + percent_text(*entry.min_impact) : "") + "}";
}

}  // namespace

std::string rule_text(const FunctionRule& rule) {
  std::string text = "{";
  if (rule.name != join(rule.match.alternatives(), ", ")) {
    text += fmt::format("name: {}, ", yaml_scalar(rule.name));
  }
  text += "match: " + patterns_text(rule.match.alternatives());
  text += rule.file.empty() ? "" : ", file: " + patterns_text(rule.file.alternatives());
  text += rule.caller.empty() ? "" : ", caller: " + patterns_text(rule.caller.alternatives());
  text += rule.workload.empty() ? "" : ", workload: " + patterns_text(rule.workload.alternatives());
  text += rule.measure == Measure::self ? "" : fmt::format(", metric: {}", name_of(rule.measure));
  text += rule.event.empty() ? "" : ", event: " + yaml_scalar(rule.event);
  std::string limits;
  for (const auto& [key, member] : limit_keys) {
    const auto& limit = rule.limits.*member;
    limits += limit ? fmt::format(", {}: {}", key, limit->text) : "";
  }
  text += limits.empty() ? ", fail: none" : limits;
  text += rule.min_impact == 0 ? "" : ", min_impact: " + percent_text(rule.min_impact);
  return text + "}";
}

Settings settings_of(const Policy& policy) {
  Settings settings;
  settings.values = {
      {"hot", percent_text(policy.hot)},
      {"functions.min_impact", percent_text(policy.min_impact)},
      {"trend.recent_runs", std::to_string(policy.trend.recent_runs)},
      {"trend.since", policy.trend.since.empty() ? "none" : policy.trend.since},
      {"policy.inconclusive", reaction_text(policy.inconclusive)},
      {"policy.unmatched_rule", reaction_text(policy.unmatched_rule)},
      {"policy.different_run_counts", reaction_text(policy.different_run_counts)},
      {"policy.confidence", policy.confidence ? percent_text(*policy.confidence) : "none"},
  };
  auto sections = limit_sections(policy);
  sections.insert(sections.end(), {{"trend.step", &policy.trend.step}, {"trend.creep", &policy.trend.creep}});
  for (const auto& [section, limits] : sections) {
    for (const auto& [key, member] : limit_keys) {
      const auto& limit = limits->*member;
      settings.values[fmt::format("{}.{}", section, key)] = limit ? limit->text : "none";
    }
  }
  std::ranges::transform(policy.workloads, std::back_inserter(settings.lists["workloads"]),
                         [&](const WorkloadLimits& entry) { return workload_limits_text(policy, entry); });
  settings.lists["charge_to_caller"] = policy.charge_to_caller.alternatives();
  settings.lists["ignore"] = policy.ignore.alternatives();
  std::ranges::transform(policy.rules, std::back_inserter(settings.lists["rules"]), rule_text);
  std::ranges::transform(policy.renames, std::back_inserter(settings.lists["renames"]),
                         [](const Rename& rename) { return fmt::format("{}: {}", rename.from, rename.to); });
  std::ranges::transform(policy.waivers, std::back_inserter(settings.waivers), waiver_text);
  return settings;
}

}  // namespace profgate::language
