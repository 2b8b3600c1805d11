#include "history/trend/referee.hpp"

#include <algorithm>

#include "profgate/model/combine.hpp"
#include "profgate/policy/waivers.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/parallel.hpp"

namespace profgate::history {

Referee::Referee(const Timeline& timeline, const Gauge& gauge, const Policy& policy, const std::string& today)
    : timeline_(&timeline),
      gauge_(&gauge),
      policy_(std::make_shared<Policy>(policy)),
      options_{.today = today} {
  policy_->total = policy.trend.step;
  if (gauge.kind != GaugeKind::exact) {
    policy_->confidence.reset();  // The detector has already told the step from noise, with more runs.
  }
}

const Ruling& Referee::compare(Window before, Window after) {
  constexpr std::size_t most_pooled = 5;
  before.erase(before.begin(),
               before.end() - static_cast<std::ptrdiff_t>(std::min(most_pooled, before.size())));
  keep_first(after, most_pooled);
  const auto [entry, is_new] = rulings_.try_emplace({before, after});
  if (is_new) {
    try {
      entry->second = rule_on(before, after);
    } catch (const Error& error) {
      entry->second.refusal = error.what();
    }
  }
  return entry->second;
}

/// Time keeps the exact counts beside it, since a waiver for them also allows the time that they take.
Evidence Referee::pooled(const Window& runs) const {
  Evidence all = load_stored_run(timeline_->stored[runs.front()]);
  for (std::size_t i = 1; i < runs.size(); ++i) {
    add_runs(all, load_stored_run(timeline_->stored[runs[i]]));
  }
  if (!gauge_->tool.empty()) {
    all.usage.clear();
    std::erase_if(all.profiles, [&](const Profile& profile) {
      return profile.tool != gauge_->tool &&
             (gauge_->kind == GaugeKind::exact || profile.metrics.front().kind != MetricKind::exact);
    });
  }
  return all;
}

Ruling Referee::rule_on(const Window& before, const Window& after) const {
  Workload workload{.name = timeline_->name};
  parallel_for(2, [&](std::size_t side) {
    (side == 0 ? workload.base : workload.candidate) = pooled(side == 0 ? before : after);
  });
  const Judgement judgement = judge(normalised({&workload, 1}), *policy_, options_);
  const WorkloadJudgement& judged = judgement.workloads.front();
  BlameIndex blames(judged, {}, "");
  Ruling ruling;
  for (Decision decision : judged.decisions) {
    if (decision.rule == RuleKind::data) {
      continue;
    }
    if (decision.status == Status::inconclusive && policy_->inconclusive == Reaction::fail &&
        is_waivable(decision)) {
      decision.status = Status::fail;
    }
    if (decision.function != no_pair) {
      Blame blame = blames.of(decision, decision.status < Status::accepted);
      std::string name = demangle(blame.culprit.symbol);
      ruling.functions.push_back({policy_, std::move(decision), std::move(blame), std::move(name)});
    } else if (decision.figure->event == gauge_->event && !ruling.total) {
      ruling.total = {policy_, std::move(decision)};
    }
  }
  std::ranges::stable_sort(ruling.functions, {},
                           [](const KeptDecision& kept) { return kept.decision.status; });
  for (const JudgedTotal& total : judged.totals) {
    if (const Change& change = total.figure.change; total.figure.event == gauge_->event && change.base > 0) {
      ruling.ratio = (change.candidate - change.unproven.layout) / change.base;
    }
  }
  return ruling;
}

}  // namespace profgate::history
