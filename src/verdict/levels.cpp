#include "profgate/verdict/levels.hpp"

#include <algorithm>

#include "profgate/stats/constants.hpp"

namespace profgate {
namespace {

/// Without the ceiling, which is about one run and not about a change.
Limits growth_limits(const Limits& limits, const MeasuredChange& figure) {
  Limits growth{.warn = limits.warn, .fail = limits.fail};
  for (std::optional<Limit>* limit : {&growth.warn, &growth.fail}) {
    if (*limit && figure.unit.empty() && (*limit)->unit != Limit::Unit::fraction) {
      (*limit)->unit = Limit::Unit::count;
    }
  }
  return growth;
}

std::optional<WaiverUse> if_it_holds(const std::optional<WaiverUse>& use) {
  return holds(use) ? use : std::nullopt;
}

}  // namespace

LevelJudge::LevelJudge(const Policy& policy, std::string workload, std::string today)
    : policy_(&policy), waivers_(policy, std::move(workload), std::move(today)) {}

std::optional<Breach> LevelJudge::assess(RuleKind rule, const MeasuredChange& figure,
                                         const Limits& of_totals) const {
  const LimitTest test(figure.change.is_exact() ? policy_->confidence : std::nullopt);
  const auto against = [&](const Limits& limits, double min_impact = 0) {
    return test.assess(figure, growth_limits(limits, figure), min_impact);
  };
  if (rule == RuleKind::functions) {
    return against(policy_->functions, policy_->min_impact);
  }
  if (rule == RuleKind::peak_memory) {
    return against(policy_->peak_memory);
  }
  if (rule == RuleKind::side_event) {
    const auto index = static_cast<std::size_t>(std::ranges::find(side_event_names, figure.event) -
                                                side_event_names.begin());
    return index < side_event_names.size() ? against(policy_->side_events.at(index)) : std::nullopt;
  }
  auto breach = against(of_totals);
  if (!breach || rule == RuleKind::total) {
    return breach;
  }
  // A history holds time to no tighter a limit than a comparison does.
  auto of_time = against(rule == RuleKind::elapsed_time ? policy_->elapsed_time : policy_->total_time);
  const bool is_wider =
      !of_time || of_time->status > breach->status ||
      (of_time->status == breach->status && of_time->threshold(figure) > breach->threshold(figure));
  return is_wider ? of_time : breach;
}

std::optional<Decision> LevelJudge::step(RuleKind rule, const MeasuredChange& figure, double accepted) const {
  const Limits& limits = policy_->trend.step;
  if (const auto whole = assess(rule, figure, limits)) {
    const auto rest = accepted > 0 ? assess(rule, figure.without(accepted), limits) : whole;
    const auto waiver = rule == RuleKind::functions ? std::nullopt : if_it_holds(waivers_.for_total(figure));
    return Decision{.status = waiver || !rest ? Status::accepted : rest->status,
                    .rule = rule,
                    .figure = figure,
                    .breach = rest ? rest : whole,
                    .accepted = accepted,
                    .waiver = waiver};
  }
  // A fall is an improvement if it would have broken a limit as a rise, even without its unproven part.
  MeasuredChange rise = figure;
  rise.change = figure.change.reversed();
  rise.extra_cost = rise.change.growth();
  if (rise.extra_cost > 0 && assess(rule, rise.without(std::max(0.0, rise.change.unproven.sum())), limits)) {
    return Decision{.status = Status::improved, .rule = rule, .figure = figure};
  }
  return std::nullopt;
}

std::optional<Decision> LevelJudge::creep(RuleKind rule, const MeasuredChange& slow, double newest) const {
  const auto breach = assess(rule, slow, policy_->trend.creep);
  if (!breach) {
    return std::nullopt;
  }
  MeasuredChange figure = slow;
  figure.change.candidate = std::max(newest, slow.change.candidate);
  const auto waiver = if_it_holds(waivers_.for_total(figure));
  return Decision{.status = waiver ? Status::accepted : breach->status,
                  .rule = rule,
                  .figure = figure,
                  .breach = breach,
                  .waiver = waiver};
}

std::optional<Decision> LevelJudge::lost_work(const MeasuredChange& figure) const {
  if (figure.change.candidate >= constants::least_work_if_output_unknown * figure.change.base ||
      holds(waivers_.for_total(figure, true))) {
    return std::nullopt;
  }
  return Decision{.status = Status::inconclusive, .reason = Reason::lost_work, .figure = figure};
}

}  // namespace profgate
