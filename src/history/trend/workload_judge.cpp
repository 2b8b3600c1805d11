#include "history/trend/workload_judge.hpp"

#include <algorithm>
#include <cmath>

#include "profgate/stats/constants.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/parallel.hpp"

namespace profgate::history {
namespace {

std::shared_ptr<const Policy> own_policy(const Policy& policy, std::string_view workload) {
  auto own = policy_for_workload(policy, workload);
  return own ? std::move(own) : std::make_unique<const Policy>(policy);
}

/// Time keeps the exact counts beside it, since a waiver for them also allows the time that they take.
Evidence pooled_runs(const Timeline& timeline, const Quantity& quantity, const Window& runs) {
  Evidence all = load_stored_run(timeline.stored[runs.front()]);
  for (std::size_t i = 1; i < runs.size(); ++i) {
    add_stored_run(all, timeline.stored[runs[i]]);
  }
  if (!quantity.tool.empty()) {
    all.usage.clear();
    std::erase_if(all.profiles, [&](const Profile& profile) {
      return profile.tool != quantity.tool &&
             (quantity.is_exact() || profile.metrics.front().kind != MetricKind::exact);
    });
  }
  return all;
}

std::vector<Contributor> largest_causes(const Attribution& attribution, double total) {
  constexpr std::size_t most_each_way = 20;
  const auto& causes = attribution.causes();
  std::vector<Contributor> largest;
  for (std::size_t i = 0; i < causes.size() && total > 0; ++i) {
    if (const Change& change = causes[i].change; std::min(i, causes.size() - 1 - i) < most_each_way) {
      largest.push_back({demangle(attribution.comparison().symbol(causes[i].culprit)), change.base,
                         change.candidate, change.growth() / total,
                         static_cast<std::size_t>(std::ssize(causes[i].members) -
                                                  std::ranges::count(causes[i].members, causes[i].culprit))});
    }
  }
  return largest;
}

std::set<std::string> members_of(const Decision& decision, const ComparedProfile& profile) {
  std::set<std::string> symbols{std::string(profile.comparison().symbol(decision.function))};
  if (decision.cause) {
    for (const PairId id : profile.attribution(decision.figure->event)->causes()[*decision.cause].members) {
      symbols.emplace(profile.comparison().symbol(id));
    }
  }
  return symbols;
}

}  // namespace

MeasuredChange figure_of(const Quantity& quantity, BeforeAfter levels) {
  const double grain = quantity.is_exact() ? 0 : std::pow(constants::run_spread, 2) * std::abs(levels.base);
  MeasuredChange figure = whole_figure(quantity.event, quantity.unit,
                                       {.base = levels.base, .candidate = levels.candidate, .grain = grain});
  figure.is_main_event = quantity.is_column() || (quantity.is_cost() && !quantity.tool.empty());
  return figure;
}

const ComparedRuns::Total* ComparedRuns::total(const Quantity& quantity) const {
  const auto found = totals.find(quantity.event);
  return found == totals.end() ? nullptr : &found->second;
}

WorkloadJudge::WorkloadJudge(const Timeline& timeline, const Policy& policy, const std::string& today)
    : timeline_(&timeline),
      policy_(own_policy(policy, timeline.name)),
      today_(today),
      levels_(*policy_, timeline.name, today) {}

const ComparedRuns* WorkloadJudge::compare(const Quantity& quantity, const Window& before,
                                           const Window& after) {
  if (timeline_->stored.empty()) {
    return nullptr;
  }
  const auto [entry, is_new] = compared_.try_emplace({quantity.tool, before, after});
  try {
    if (is_new) {
      entry->second = judge_runs(quantity, before, after);
    }
  } catch (const Error& error) {
    entry->second.refusal = error.what();
  }
  return &entry->second;
}

ComparedRuns WorkloadJudge::judge_runs(const Quantity& quantity, const Window& before,
                                       const Window& after) const {
  Workload workload{.name = timeline_->name};
  parallel_for(2, [&](std::size_t side) {
    (side == 0 ? workload.base : workload.candidate) =
        pooled_runs(*timeline_, quantity, side == 0 ? before : after);
  });
  Policy policy = *policy_;
  policy.total = policy.trend.step;
  // The detector has already told a noisy step from noise, with more runs than these.
  policy.confidence = quantity.is_exact() ? policy.confidence : std::nullopt;
  const Judgement judgement = judge(normalised({&workload, 1}), policy, {.today = today_});
  ComparedRuns compared;
  for (const WorkloadJudgement& judged : judgement.workloads) {
    BlameIndex blames(judged, {}, "");
    const auto names = waiver_names(judged);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Decision& decision = judged.decisions[i];
      if (decision.reason == Reason::broken_workload || decision.reason == Reason::lost_work) {
        compared.lost_work = decision;
      } else if (decision.function != no_pair) {
        compared.functions.push_back(
            {{policy_, decision, blames.of(decision, decision.status < Status::accepted), names[i]},
             members_of(decision, *judged.profiles[*decision.profile])});
      }
    }
    for (const JudgedTotal& total : judged.totals) {
      const MeasuredChange& figure = total.figure;
      const Attribution* of =
          total.profile ? judged.profiles[*total.profile]->attribution(figure.event) : nullptr;
      compared.totals[figure.event] = {
          figure, total.accepted, total.reason,
          of ? largest_causes(*of, figure.change.base) : std::vector<Contributor>()};
    }
  }
  std::ranges::stable_sort(compared.functions, {},
                           [](const auto& one) { return one.finding.decision.status; });
  return compared;
}

std::optional<KeptDecision> WorkloadJudge::keep(std::optional<Decision> decision) const {
  return decision ? std::optional(KeptDecision{policy_, std::move(*decision)}) : std::nullopt;
}

TrendStatus WorkloadJudge::status_of(const Decision& decision) const {
  if (decision.status >= Status::accepted) {
    return decision.status == Status::accepted ? TrendStatus::accepted : TrendStatus::improved;
  }
  const bool fails = decision.status == Status::fail ||
                     (decision.status == Status::inconclusive && policy_->inconclusive == Reaction::fail);
  return fails ? TrendStatus::fail : TrendStatus::warn;
}

Waiver WorkloadJudge::waiver_for(const Decision& decision, std::string function) const {
  const bool is_exact = decision.figure->change.is_exact();
  Waiver waiver = profgate::waiver_for(decision, std::move(function),
                                       is_exact ? default_waiver_margin : constants::noisy_waiver_margin);
  waiver.workload = timeline_->name == default_workload ? "" : timeline_->name;
  return waiver;
}

}  // namespace profgate::history
