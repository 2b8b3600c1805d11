#include "verdict/functions.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "profgate/stats/constants.hpp"
#include "profgate/util/text.hpp"

namespace profgate::judging {
namespace {

bool is_in_file(const Comparison& comparison, PairId id, const TextPattern& file) {
  const auto [before, after, reason] = comparison.pair(id);
  return file.empty() || (before != no_function && file.matches(comparison.base().profile().file(before))) ||
         (after != no_function && file.matches(comparison.candidate().profile().file(after)));
}

bool can_judge(const FunctionRule& rule, const MeasuredChange& figure) {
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

std::optional<Breach> assess_rule(const Context& context, const RuleUse& use) {
  const FunctionRule& rule = context.policy.rules[use.rule];
  // Any new function is infinitely more than nothing, which is not what a rule for a pattern means.
  const bool unnamed_newcomer =
      use.attribution->comparison().started(use.function) && !rule.match.is_literal();
  const double min_impact = std::max(rule.min_impact, unnamed_newcomer ? context.policy.min_impact : 0);
  auto breach = context.test.assess(use.figure, rule.limits, min_impact, use.error_share);
  const auto members = use.attribution->move_of(use.function);
  if (!breach || breach->is_ceiling || members.empty() || !rule.caller.empty() ||
      rule.measure == Measure::calls || rule.measure == Measure::total) {
    return breach;
  }
  // Cost that only moved into the function from a neighbour does not break a limit on growth.
  MeasuredChange net = use.figure;
  net.change = use.attribution->change(members);
  net.extra_cost = net.change.growth();
  auto net_breach =
      context.test.assess(net, {rule.limits.warn, rule.limits.fail}, rule.min_impact, use.error_share);
  return !net_breach || net_breach->status > breach->status ? net_breach : breach;
}

/// Call counts are exact. If the extra calls break the limits even at the lowest likely baseline cost per
/// call, the samples need only favour that over the same work done in smaller pieces.
bool is_proven_by_calls(const Context& context, const Cause& cause, MeasuredChange figure) {
  const Change seen = figure.change;
  // Interleaved runs go on until time itself can tell.
  if (seen.is_exact() || !cause.ratio_by_calls || !context.policy.confidence ||
      context.sides.machines() == Machines::interleaved) {
    return false;
  }
  const auto breaks = [&](double base, double candidate) {
    figure.change = {.base = base, .candidate = candidate};
    figure.extra_cost = candidate - base;
    return context.test.assess(figure, {.fail = context.policy.functions.fail}, context.policy.min_impact)
        .has_value();
  };
  const double least_base = seen.least_base(context.test.alarm_rate());
  return breaks(least_base, least_base * *cause.ratio_by_calls) && breaks(seen.base, seen.candidate) &&
         seen.candidate >= seen.base * std::sqrt(*cause.ratio_by_calls) &&
         seen.p_growth_beyond(1) < constants::calls_agree_p;
}

Decision about_cause(const ComparedProfile& profile, const Attribution& attribution, std::size_t index) {
  const Cause& cause = attribution.causes()[index];
  return {.rule = RuleKind::functions,
          .function = cause.culprit,
          .cause = index,
          .figure = profile.cause_figure(attribution, cause)};
}

std::optional<Decision> judge_cause(const Context& context, const ComparedProfile& profile,
                                    const AcceptedGrowth& accepted, std::size_t index) {
  const Policy& policy = context.policy;
  const Attribution& main = profile.main();
  const Cause& cause = main.causes()[index];
  Decision decision = about_cause(profile, main, index);
  decision.waiver = accepted.waiver(cause.culprit, *decision.figure);
  decision.accepted = holds(decision.waiver) ? 0 : accepted.of_cause(main, index);
  const MeasuredChange rest = decision.figure->without(decision.accepted);
  auto breach = context.test.assess(rest, {policy.functions.warn, policy.functions.fail}, policy.min_impact,
                                    cause.error_share);
  if ((!breach || breach->status != Status::fail) && is_proven_by_calls(context, cause, rest)) {
    breach = {Status::fail, *policy.functions.fail};
  }
  if ((breach && profile.is_hot(cause)) || (holds(decision.waiver) && cause.change.growth() > 0)) {
    return context.decide(std::move(decision), breach, cause.error_share);
  }
  return std::nullopt;
}

/// A ceiling is on a function's own cost, whether or not that changed, and whatever changed with it.
std::optional<Decision> judge_ceiling(const Context& context, const ComparedProfile& profile,
                                      const AcceptedGrowth& accepted, PairId id) {
  const auto figure = profile.function_figure(profile.main(), id, Measure::self);
  if (!figure || figure->program.candidate <= 0) {
    return std::nullopt;
  }
  const double share = figure->change.candidate / figure->program.candidate;
  const auto breach = context.test.assess(*figure, {.max = context.policy.functions.max}, 0, share);
  if (!breach) {
    return std::nullopt;
  }
  return context.decide(
      {.rule = RuleKind::functions, .function = id, .figure = figure, .waiver = accepted.waiver(id, *figure)},
      breach, share);
}

/// The largest few falls that would have failed as rises.
void add_improvements(const Context& context, const ComparedProfile& profile,
                      std::vector<Decision>& decisions) {
  constexpr double least_listed_impact = 0.001;
  const std::size_t most = decisions.size() + 5;
  const auto& causes = profile.main().causes();
  for (std::size_t left = causes.size();
       left > 0 && causes[left - 1].change.growth() < 0 && decisions.size() < most; --left) {
    const std::size_t index = left - 1;
    Decision decision = about_cause(profile, profile.main(), index);
    MeasuredChange reversed = *decision.figure;
    reversed.change = reversed.change.reversed();
    reversed.extra_cost = reversed.change.growth();
    const auto breach = context.test.assess(reversed, {.fail = context.policy.functions.fail},
                                            std::max(context.policy.min_impact, least_listed_impact),
                                            causes[index].error_share);
    if (breach && breach->status == Status::fail) {
      decisions.emplace_back(context.decide(std::move(decision), std::nullopt)).status = Status::improved;
    }
  }
}

}  // namespace

std::vector<RuleUse> rules_in_force(const Context& context, const ComparedProfile& profile,
                                    std::vector<RuleFate>& fates) {
  const Policy& policy = context.policy;
  std::vector<NamePattern> patterns(policy.rules.size());
  std::ranges::transform(policy.rules, patterns.begin(), [&](const FunctionRule& rule) {
    return rule.workload.empty() || rule.workload.matches(context.sides.name()) ? rule.match : NamePattern();
  });
  const auto found = profile.find(patterns);
  std::vector<RuleUse> uses;
  std::set<std::tuple<const Attribution*, Measure, std::string, PairId>> decided;
  for (std::size_t index = policy.rules.size(); index-- > 0;) {
    const FunctionRule& rule = policy.rules[index];
    const Attribution* attribution = profile.attribution(rule.event);
    const std::string callers = join(rule.caller.alternatives(), "\n");
    // A rule on a function's own cost replaces `functions` for it, unless it only adds a ceiling.
    const bool replaces_default = attribution == &profile.main() && rule.measure == Measure::self &&
                                  callers.empty() && (rule.limits.fail || !rule.limits.max);
    const std::size_t first = uses.size();
    for (const PairId id : found[index]) {
      if (!is_in_file(profile.comparison(), id, rule.file) || profile.comparison().is_ignored(id)) {
        continue;
      }
      fates[index] = std::max(fates[index], RuleFate::lacked_figures);
      const auto key = std::tuple(attribution, rule.measure, callers, id);
      if (attribution == nullptr || (fates[index] == RuleFate::applied && decided.contains(key))) {
        continue;
      }
      if (auto figure = profile.function_figure(*attribution, id, rule.measure, rule.caller)) {
        const bool applies = can_judge(rule, *figure);
        fates[index] = std::max(fates[index], applies ? RuleFate::applied : RuleFate::wrong_unit);
        if (applies && decided.insert(key).second) {
          uses.push_back({index, attribution, id, std::move(*figure), 1, replaces_default});
        }
      }
    }
    share_rule_error_rate(std::span(uses).subspan(first));
  }
  return uses;
}

std::vector<Decision> judge_functions(const Context& context, const ComparedProfile& profile,
                                      std::span<const RuleUse> uses, const AcceptedGrowth& accepted) {
  std::vector<Decision> decisions;
  std::set<PairId> ruled;
  for (const RuleUse& use : uses) {
    ruled.insert(use.replaces_default ? use.function : no_pair);
    if (const auto breach = assess_rule(context, use)) {
      decisions.push_back(context.decide({.rule = RuleKind::chosen,
                                          .rule_index = use.rule,
                                          .function = use.function,
                                          .figure = use.figure,
                                          .waiver = accepted.waiver(use.function, use.figure)},
                                         breach, use.error_share));
    }
  }
  for (PairId id = 0; context.policy.functions.max && id < profile.comparison().size(); ++id) {
    const bool applies = profile.is_hot(id) && !ruled.contains(id);
    if (auto decision = applies ? judge_ceiling(context, profile, accepted, id) : std::nullopt) {
      decisions.push_back(std::move(*decision));
    }
  }
  // Where thousands of functions changed, the verdict needs only one.
  std::size_t room = 100;
  const auto& causes = profile.main().causes();
  for (std::size_t index = 0; index < causes.size() && room > 0; ++index) {
    if (auto decision = ruled.contains(causes[index].lead) ? std::nullopt
                                                           : judge_cause(context, profile, accepted, index)) {
      room -= decision->status == Status::fail ? 1 : 0;
      decisions.push_back(std::move(*decision));
    }
  }
  std::set<std::size_t> shown;
  for (const Decision& decision : decisions) {
    if (holds(decision.waiver)) {
      shown.insert(decision.waiver->waiver);
    }
  }
  for (const auto& [id, use] : accepted.own_uses()) {
    if (holds(use) && shown.insert(use.waiver).second) {
      decisions.push_back(context.decide(
          {.rule = RuleKind::accept, .function = id, .figure = use.figure, .waiver = use}, std::nullopt));
    }
  }
  add_improvements(context, profile, decisions);
  return decisions;
}

std::optional<Decision> culprit_of_total(const Context& context, const ComparedProfile& profile,
                                         const AcceptedGrowth& accepted, const Decision& total) {
  const Attribution& attribution = total.profile ? *profile.attribution(total.figure->event) : profile.main();
  const auto causes = attribution.causes_behind(total.figure->without(total.accepted).impact());
  for (std::size_t index = 0; index < causes.size(); ++index) {
    Decision decision = about_cause(profile, attribution, index);
    Change rest = decision.figure->without(accepted.of_cause(attribution, index)).change;
    const bool is_unproven =
        total.profile && context.policy.confidence && rest.unproven.sum() > rest.growth() / 2;
    // The total is already proven, so this is no further chance for a false alarm, only for a wrong name.
    rest.bias_variance = 0;
    if (!is_unproven && context.test.exceeds(rest, 1, 1 / context.options.error_share)) {
      decision.rule = total.rule;
      return context.decide(std::move(decision), total.breach);
    }
  }
  return std::nullopt;
}

std::optional<Decision> culprit_by_events(const Context& context, const ComparedProfile& profile,
                                          const Decision& time) {
  for (const auto& [event, most_seconds] : constants::dearest_events) {
    const Attribution* attribution = profile.attribution(std::string(event));
    if (attribution == nullptr || attribution->causes().empty()) {
      continue;
    }
    const Change& change = attribution->causes().front().change;
    const double could_cost = change.growth() * most_seconds / time.figure->change.growth();
    // A wait has no price limit, and takes a system call.
    const bool accounts = time.reason == Reason::waits_more ? event == "system_calls" && change.growth() > 0
                                                            : could_cost >= constants::least_culprit_part;
    if (accounts && context.test.exceeds(change, 1, 1 / context.options.error_share)) {
      Decision decision = about_cause(profile, *attribution, 0);
      decision.rule = time.rule;
      decision.reason = time.reason;
      return context.decide(std::move(decision), time.breach);
    }
  }
  return std::nullopt;
}

}  // namespace profgate::judging
