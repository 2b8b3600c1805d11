#include "profgate/verdict/judge.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "profgate/model/capabilities.hpp"
#include "profgate/symbols/name.hpp"
#include "verdict/comparable.hpp"
#include "verdict/functions.hpp"
#include "verdict/totals.hpp"

namespace profgate {
namespace judging {
namespace {

bool blames_a_function(const Decision& decision) {
  return decision.status == Status::fail && decision.function != no_pair;
}

/// What the rest of the evidence says about a broken limit. Counts convict, and time can convict or acquit.
struct Witnesses {
  bool faster = false;
  bool slower = false;
  bool time_within_limit = false;
  bool has_instructions = false;  ///< Their own limits then judge what source lines leave in doubt.
  bool only_reformatted = false;

  void apply_to(Decision& decision) const {
    if (decision.status > Status::inconclusive) {
      return;
    }
    const auto excuse = [&](Reason reason) {
      decision.status = Status::warn;
      decision.reason = reason;
    };
    const Doubt doubt = decision.breach->doubt;
    const bool is_unproven = doubt == Doubt::source_layout || doubt == Doubt::new_branches;
    if (faster && yields_to_speed(decision)) {
      excuse(Reason::program_faster);
    } else if (only_reformatted && doubt == Doubt::source_layout) {
      excuse(Reason::only_reformatted);
    } else if (is_unproven && slower) {
      decision.status = decision.figure->extra_cost > 0 ? Status::fail : decision.status;
    } else if (is_unproven && (time_within_limit || has_instructions) && yields_to_speed(decision)) {
      excuse(Reason::measured_harmless);
    }
  }
};

class WorkloadJudge {
 public:
  WorkloadJudge(const Context& context, std::vector<RuleFate>& fates)
      : context_(context), result_{.sides = context.sides, .profiles = compare_profiles(context)} {
    AcceptedShares shares;
    for (const auto& profile : result_.profiles) {
      result_.rule_uses.push_back(rules_in_force(context, *profile, fates));
      const AcceptedGrowth& accepted = accepted_.emplace_back(context, *profile, shares);
      std::ranges::move(judge_profile_totals(context, *profile, accepted_.size() - 1, accepted),
                        std::back_inserter(outcomes_));
    }
    std::ranges::move(judge_process_totals(context, shares.program), std::back_inserter(outcomes_));
  }

  WorkloadJudgement run() && {
    const Witnesses witnesses = hear_witnesses();
    for (std::size_t index = 0; index < result_.profiles.size(); ++index) {
      add_functions(index, witnesses);
    }
    for (TotalOutcome& outcome : outcomes_) {
      add_total(outcome, witnesses);
    }
    std::ranges::move(doubts_about_data(context_, result_), std::back_inserter(result_.decisions));
    conclude();
    find_lapsed_waivers();
    return std::move(result_);
  }

 private:
  /// Null if it was not recorded.
  [[nodiscard]] const TotalOutcome* cpu_time() const {
    const auto found =
        std::ranges::find_if(outcomes_, [](const TotalOutcome& one) { return !one.total.profile; });
    return found == outcomes_.end() ? nullptr : &*found;
  }

  [[nodiscard]] Witnesses hear_witnesses() const {
    const auto& patch = context_.options.patch;
    const auto counts_instructions = [](const auto& profile) {
      return !profile->comparison().is_sampled() &&
             !capabilities_of(profile->comparison().candidate().profile()).counts_source_lines;
    };
    const TotalOutcome* cpu = cpu_time();
    return {.faster = is_proven_faster(context_),
            .slower = cpu != nullptr && cpu->total.verdict == Verdict::fail,
            .time_within_limit = cpu != nullptr && context_.sides.has_pairs() && rules_out_limit(cpu->total),
            .has_instructions = std::ranges::any_of(result_.profiles, counts_instructions),
            .only_reformatted = !patch.empty() && std::ranges::all_of(patch, &PatchedFile::only_layout)};
  }

  /// Other build settings change many functions at once, and are one cause, which the total then stands for.
  /// Unless they change all of the code, a function that is edited as well still answers for itself.
  void leave_to_settings(std::size_t index, std::vector<Decision>& decisions) const {
    const ComparedProfile& profile = *result_.profiles[index];
    const auto& total = std::ranges::find(outcomes_, index, [](const TotalOutcome& one) {
                          return one.total.profile;
                        })->decision;
    if (!profile.settings() || !total ||
        (total->status != Status::fail && total->status != Status::accepted) ||
        (!profile.settings()->is_sweeping && std::ranges::count_if(decisions, blames_a_function) < 2)) {
      return;
    }
    const Suspects suspects(profile.comparison(), context_.options.patch);
    std::erase_if(decisions, [&](const Decision& decision) {
      return decision.status == Status::improved ||
             (yields_to_speed(decision) && decision.status != Status::accepted &&
              (profile.settings()->is_sweeping || !suspects.is_edited(decision.function)));
    });
  }

  /// Time is best explained by samples, which come last; counts can only explain it as a last resort.
  void add_culprit(const JudgedTotal& total, const Decision& decision) {
    for (std::size_t index = result_.profiles.size(); index-- > 0;) {
      const ComparedProfile& profile = *result_.profiles[index];
      auto culprit = total.profile.value_or(index) == index && decision.reason != Reason::waits_more
                         ? culprit_of_total(context_, profile, accepted_[index], decision)
                         : std::nullopt;
      if (!culprit && !total.profile) {
        culprit = culprit_by_events(context_, profile, decision);
      }
      if (culprit) {
        culprit->profile = index;
        culprit->status = Status::fail;
        result_.decisions.push_back(std::move(*culprit));
        return;
      }
    }
  }

  /// A function that one profiler has already answered for needs no second, weaker decision from the next.
  void add_functions(std::size_t index, const Witnesses& witnesses) {
    const ComparedProfile& profile = *result_.profiles[index];
    const auto subject = [&](const Decision& decision) {
      const Comparison& comparison = result_.profiles[*decision.profile]->comparison();
      return std::tuple(qualified_name(comparison.symbol(decision.function)), decision.rule,
                        decision.rule_index);
    };
    std::map<decltype(subject({})), std::set<Status>> answered;
    for (const Decision& earlier : result_.decisions) {
      answered[subject(earlier)].insert(earlier.status);
    }
    auto decisions = judge_functions(context_, profile, result_.rule_uses[index], accepted_[index]);
    leave_to_settings(index, decisions);
    for (Decision& decision : decisions) {
      decision.profile = index;
      witnesses.apply_to(decision);
      const auto earlier = answered.empty() ? answered.end() : answered.find(subject(decision));
      if (earlier == answered.end() ||
          !(earlier->second.contains(decision.status) || earlier->second.contains(Status::fail))) {
        result_.decisions.push_back(std::move(decision));
      }
    }
  }

  /// Sampled time says the same as the process's, less well; and so does elapsed time, unless it adds
  /// waiting.
  [[nodiscard]] bool repeats_cpu_time(const Decision& decision) const {
    const TotalOutcome* cpu = cpu_time();
    if (cpu == nullptr || decision.status == Status::accepted) {
      return false;
    }
    if (decision.rule == RuleKind::elapsed_time) {
      return decision.reason != Reason::waits_more && cpu->decision &&
             cpu->decision->status <= decision.status;
    }
    return decision.rule == RuleKind::total_time && decision.profile && decision.status != Status::fail;
  }

  void add_total(TotalOutcome& outcome, const Witnesses& witnesses) {
    auto& [total, decision] = outcome;
    if (decision && decision->status <= Status::inconclusive) {
      witnesses.apply_to(*decision);
      total.reason = decision->reason;
      if (decision->status != Status::inconclusive) {
        total.verdict = decision->status == Status::fail ? Verdict::fail : Verdict::pass;
      }
    }
    result_.totals.push_back(total);
    if (!decision || repeats_cpu_time(*decision)) {
      return;
    }
    if (decision->status == Status::fail && decision->rule != RuleKind::peak_memory &&
        std::ranges::none_of(result_.decisions, &Decision::by_settings)) {
      decision->by_settings = result_.settings() != nullptr && decision->reason == Reason::none &&
                              decision->rule != RuleKind::side_event;
      if (!decision->by_settings && std::ranges::none_of(result_.decisions, blames_a_function)) {
        add_culprit(total, *decision);
      }
    }
    result_.decisions.push_back(*decision);
  }

  [[nodiscard]] bool has(Status status) const {
    return std::ranges::count(result_.decisions, status, &Decision::status) > 0;
  }

  /// Puts first the total that fails, or else that a pass would rest on.
  void rank_totals() {
    const Limits& time = context_.policy.total_time;
    const bool has_counts = !result_.profiles.empty() && !result_.profiles.front()->comparison().is_sampled();
    const bool time_decides = time.fail || time.max || !has_counts;
    const bool time_required = context_.options.time_required && !context_.sides.is_benchmark();
    const auto rank = [&](const JudgedTotal& total) {
      const bool is_cpu_time = total.rule == RuleKind::total_time && !total.profile;
      const bool can_decide = total.assurance != Assurance::not_needed && (!is_cpu_time || time_decides);
      const bool passes = total.verdict == Verdict::pass;
      const bool stands_in_the_way = !passes && (is_cpu_time ? time_required : !total.interval);
      return std::tuple(total.verdict == Verdict::fail, can_decide, stands_in_the_way, passes,
                        passes && total.reason == Reason::none, is_cpu_time && !passes);
    };
    const auto first = std::ranges::max_element(result_.totals, {}, rank);
    std::rotate(result_.totals.begin(), first, first + 1);
  }

  void conclude() {
    rank_totals();
    if (has(Status::fail)) {
      result_.verdict = Verdict::fail;
      // Doubts add nothing to a failure that has its culprit.
      const bool has_culprit = std::ranges::any_of(result_.decisions, blames_a_function);
      std::erase_if(result_.decisions, [&](const Decision& decision) {
        return has_culprit && decision.status == Status::inconclusive && decision.rule != RuleKind::chosen &&
               decision.rule != RuleKind::data;
      });
      return;
    }
    if (!has(Status::inconclusive) && result_.totals.front().verdict != Verdict::pass) {
      result_.decisions.push_back(too_thin(context_, result_.totals.front()));
    }
    result_.verdict = has(Status::inconclusive) ? Verdict::inconclusive : Verdict::pass;
  }

  void find_lapsed_waivers() {
    std::map<std::size_t, const WaiverUse*> best;
    const auto add = [&](const WaiverUse& use) {
      const WaiverUse*& known = best.try_emplace(use.waiver, &use).first->second;
      known = use.state < known->state ? &use : known;
    };
    for (const Decision& decision : result_.decisions) {
      if (decision.waiver) {
        add(*decision.waiver);
      }
    }
    for (const AcceptedGrowth& growth : accepted_) {
      std::ranges::for_each(growth.own_uses(), add, &std::pair<PairId, WaiverUse>::second);
    }
    for (const auto& [index, use] : best) {
      if (use->state != WaiverState::holds && use->state != WaiverState::other_baseline) {
        result_.lapsed.push_back(*use);
      }
    }
  }

  const Context& context_;
  WorkloadJudgement result_;
  std::vector<AcceptedGrowth> accepted_;  ///< [profile]
  std::vector<TotalOutcome> outcomes_;
};

}  // namespace
}  // namespace judging

Judgement judge(std::vector<Sides> workloads, const Policy& policy, const JudgeOptions& options) {
  std::size_t suite_size = options.suite_size;
  bool is_part = suite_size > workloads.size();
  for (const Sides& sides : workloads) {
    const Shard& shard = sides.candidate().provenance.shard;
    suite_size = std::max<std::size_t>(suite_size, shard.suite_size);
    is_part = is_part || shard.count > 1;
  }
  const auto lone = std::ranges::stable_partition(
      workloads, [](const Sides& sides) { return !sides.base().empty() && !sides.candidate().empty(); });
  std::vector<Sides> unpaired(lone.begin(), lone.end());
  workloads.erase(lone.begin(), lone.end());
  const bool all_are_new =
      !unpaired.empty() && std::ranges::all_of(unpaired, [](const Sides& one) { return one.base().empty(); });
  if (workloads.empty() && !is_part && !all_are_new) {
    throw judging::nothing_in_common(unpaired);
  }
  Judgement judgement{.policy = &policy,
                      .test = LimitTest(policy.confidence, options.error_share,
                                        std::max({workloads.size(), suite_size, std::size_t{1}})),
                      .unpaired = std::move(unpaired),
                      .rule_fates = std::vector(policy.rules.size(), RuleFate::matched_nothing),
                      .is_part = is_part};
  for (const Sides& sides : workloads) {
    auto own_policy = policy_for_workload(policy, sides.name());
    const judging::Context context{own_policy ? *own_policy : policy, options, judgement.test, sides};
    judgement.workloads.push_back(judging::WorkloadJudge(context, judgement.rule_fates).run());
    judgement.workloads.back().own_policy = std::move(own_policy);
    judgement.verdict = std::max(judgement.verdict, judgement.workloads.back().verdict);
  }
  if (policy.unmatched_rule == Reaction::fail && !is_part &&
      std::ranges::any_of(judgement.rule_fates, [](RuleFate fate) { return fate != RuleFate::applied; })) {
    judgement.verdict = Verdict::fail;
  }
  judgement.fails_build = judgement.verdict == Verdict::fail || (judgement.verdict == Verdict::inconclusive &&
                                                                 policy.inconclusive == Reaction::fail);
  return judgement;
}

}  // namespace profgate
