#include "rules/judge/rule_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "profgate/util/text.hpp"
#include "rules/judge/findings.hpp"
#include "rules/judge/sentences.hpp"

namespace profgate::judging {
namespace {

bool is_in_file(const Comparison& comparison, PairId id, const PathPattern& file) {
  const auto [before, after, reason] = comparison.pair(id);
  return file.empty() || (before != no_function && file.matches(comparison.base().profile().file(before))) ||
         (after != no_function && file.matches(comparison.candidate().profile().file(after)));
}

bool can_judge(const FunctionRule& rule, const Figure& figure) {
  const auto& [warn, fail, max] = rule.limits;
  return (!warn && !fail && !max) || fits(warn, figure.unit) || fits(fail, figure.unit) ||
         fits(max, figure.unit);
}

/// As for causes, a rule's error rate is shared out by size; a rule for one function keeps it all.
void share_rule_error_rate(std::span<RuleUse> uses) {
  const auto size = [](const RuleUse& use) { return use.figure.change.base + use.figure.change.candidate; };
  double all = 0;
  for (const RuleUse& use : uses) {
    all += size(use);
  }
  for (RuleUse& use : uses) {
    use.error_share = all > 0 ? size(use) / all : 1;
  }
}

/// Cost that only moved into the function from a neighbour does not break a limit on growth.
Limits limits_after_moves(const Scope& scope, const RuleUse& use) {
  const auto members = use.analysis->move_of(use.id);
  Limits limits = use.rule->limits;
  const bool is_cost = use.figure.measure != Measure::calls && use.figure.measure != Measure::total;
  if (!members.empty() && is_cost && use.rule->caller.empty()) {
    Figure net = use.figure;
    net.change = use.analysis->change(members);
    net.extra_cost = net.change.growth();
    const auto breach =
        LimitTest(scope).assess(net, {limits.warn, limits.fail}, use.rule->min_impact, use.error_share);
    limits.fail = breach && breach->status != Status::warn ? limits.fail : std::nullopt;
    limits.warn = breach ? limits.warn : std::nullopt;
  }
  return limits;
}

Location rule_location(const FunctionRule& rule) {
  return {rule.position.file, static_cast<std::uint32_t>(rule.position.line)};
}

/// The cause, and the advice.
std::pair<std::string, std::string> why_idle(const FunctionRule& rule, RuleFate fate) {
  const std::string subject = "the rule " + as_code(rule.name);
  if (fate == RuleFate::matched_nothing) {
    return {subject + " matches no function",
            "check its `match` and `file`; the function may have been renamed or inlined"};
  }
  if (fate == RuleFate::wrong_unit) {
    return {subject + " judged nothing: its limit is in a unit that these profiles do not measure",
            "a limit in seconds needs a sampled profile, and a bare number a counted one; a percentage fits "
            "both"};
  }
  const bool needs_graph = rule.measure == Measure::total || !rule.caller.empty();
  return {fmt::format("{} judged nothing: these profiles have no {} for it{}", subject,
                      as_code(name_of(rule.measure)), rule.caller.empty() ? "" : " from that caller"),
          needs_graph
              ? "check its `event` and `caller`; `total` and `caller` need a call graph, which gcov lacks"
              : "check its `event` and `metric`; `profgate show` lists what a profile measures"};
}

}  // namespace

std::vector<RuleUse> rules_in_force(const Scope& scope, const Study& study, std::vector<RuleFate>& fates) {
  const auto& rules = scope.policy.rules;
  std::vector<NamePattern> patterns(rules.size());
  std::ranges::transform(rules, patterns.begin(), &FunctionRule::match);
  const auto found = study.find(patterns);
  std::vector<RuleUse> uses;
  std::set<std::tuple<const Analysis*, Measure, std::string, PairId>> decided;
  for (std::size_t index = rules.size(); index-- > 0;) {
    const FunctionRule& rule = rules[index];
    const Analysis* analysis = study.analysis(rule.event);
    const std::string callers = join(rule.caller.alternatives(), "\n");
    const std::size_t first = uses.size();
    for (const PairId id : found[index]) {
      if (!is_in_file(study.comparison(), id, rule.file) || study.comparison().is_ignored(id)) {
        continue;
      }
      fates[index] = std::max(fates[index], RuleFate::lacked_figures);
      const auto key = std::tuple(analysis, rule.measure, callers, id);
      if (fates[index] == RuleFate::applied && decided.contains(key)) {
        continue;
      }
      auto figure =
          analysis ? function_figure(study, *analysis, id, rule.measure, rule.caller) : std::nullopt;
      if (figure && !can_judge(rule, *figure)) {
        fates[index] = std::max(fates[index], RuleFate::wrong_unit);
      } else if (figure) {
        fates[index] = RuleFate::applied;
        if (decided.insert(key).second) {
          uses.push_back({&rule, analysis, id, std::move(*figure), 1});
        }
      }
    }
    share_rule_error_rate(std::span(uses).subspan(first));
  }
  return uses;
}

bool replaces_default_limit(const Study& study, const RuleUse& use) {
  const FunctionRule& rule = *use.rule;
  return use.analysis == &study.main() && rule.measure == Measure::self && rule.caller.empty() &&
         (rule.limits.fail || !rule.limits.max);
}

void add_rule_findings(const Scope& scope, const Studies& studies, const Study& study,
                       std::span<const RuleUse> uses, WaiverBook& waivers, std::vector<Finding>& findings) {
  constexpr std::size_t most_traced = 100;
  const LimitTest test(scope);
  std::size_t traced = 0;
  for (const RuleUse& use : uses) {
    const Comparison& comparison = use.analysis->comparison();
    // Any new function is infinitely more than nothing, which is not what a rule for a pattern means.
    const bool unnamed_newcomer = comparison.started(use.id) && !use.rule->match.is_literal();
    const double min_impact = std::max(use.rule->min_impact, unnamed_newcomer ? scope.policy.min_impact : 0);
    const auto breach = test.assess(use.figure, limits_after_moves(scope, use), min_impact, use.error_share);
    if (!breach) {
      continue;
    }
    Finding& finding = findings.emplace_back(finding_for(scope, use.figure, *breach, use.rule->name));
    finding.rule_location = rule_location(*use.rule);
    const bool in_callees =
        use.figure.measure == Measure::total && use.analysis->growth(use.id) < use.figure.extra_cost / 2;
    finding.cause = in_callees ? "most of the growth is in the functions that it calls"
                               : what_changed(*use.analysis, use.id);
    name_function(finding, scope, comparison, use.id);
    if (!waivers.accept(finding, use.figure, use.id) && breach->status == Status::inconclusive) {
      finding.advice = test.advice(use.figure.change,
                                   use.figure.change.candidate - LimitTest::threshold(use.figure, *breach),
                                   use.error_share);
    }
    if (traced++ < most_traced) {
      trace_function(finding, scope, studies, study, use.id, {});
    }
  }
}

std::vector<Finding> idle_rule_findings(const Policy& policy, std::span<const RuleFate> fates) {
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < fates.size() && policy.unmatched_rule != Reaction::ignore; ++index) {
    const FunctionRule& rule = policy.rules[index];
    if (fates[index] == RuleFate::applied) {
      continue;
    }
    auto [cause, advice] = why_idle(rule, fates[index]);
    findings.push_back({.status = policy.unmatched_rule == Reaction::fail ? Status::fail : Status::warn,
                        .rule = rule.name,
                        .rule_location = rule_location(rule),
                        .cause = std::move(cause),
                        .advice = std::move(advice)});
  }
  return findings;
}

}  // namespace profgate::judging
