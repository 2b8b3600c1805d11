// Gives each step that matters the status, and the culprit, that a comparison of the runs around it finds.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "history/trend/analysis.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

TrendStatus status_of(const KeptDecision& finding) {
  switch (finding.decision.status) {
    case Status::fail:
      return TrendStatus::fail;
    case Status::accepted:
      return TrendStatus::accepted;
    case Status::improved:
      return TrendStatus::improved;
    default:
      return TrendStatus::warn;
  }
}

bool has_finding(const Ruling& ruling, Status status) {
  return std::ranges::count(ruling.functions, status,
                            [](const KeptDecision& kept) { return kept.decision.status; }) > 0;
}

bool is_ceiling(const KeptDecision& finding) {
  return finding.decision.breach && finding.decision.breach->is_ceiling;
}

/// What changed between two windows of runs.
struct Occasion {
  std::optional<Step> total;
  std::map<const Track*, Step> functions;
};

class Settler {
 public:
  Settler(const Analysis& analysis, GaugeSteps& steps)
      : analysis_(analysis), gauge_(*analysis.gauge), policy_(analysis.rules.policy()), steps_(steps) {}

  void run() {
    std::map<std::pair<Window, Window>, Occasion> occasions;
    for (Step& step : std::exchange(steps_.total, {})) {
      occasions[{step.before, step.after}].total = std::move(step);
    }
    for (auto& [track, steps] : steps_.functions) {
      for (Step& step : std::exchange(steps, {})) {
        occasions[{step.before, step.after}].functions[track] = std::move(step);
      }
    }
    // A rule may be about calls, or about a function too small to show a step.
    for (const Window& runs : analysis_.environments.groups) {
      for (std::size_t i = 1; i < runs.size() && analysis_.environments.counts_repeat; ++i) {
        occasions.try_emplace({{runs[i - 1]}, {runs[i]}});
      }
    }
    for (auto& [windows, occasion] : occasions) {
      const Step blank{
          .change = {.previous = windows.first.back(), .index = windows.second.front(), .confidence = 1},
          .before = windows.first,
          .after = windows.second};
      if (needs_ruling(blank, occasion)) {
        settle(blank, occasion);
      }
      if (occasion.total) {
        steps_.total.push_back(std::move(*occasion.total));
      }
      for (auto& [track, step] : occasion.functions) {
        steps_.functions[track].push_back(std::move(step));
      }
    }
  }

 private:
  [[nodiscard]] bool is_recent(const Step& step) const {
    return step.change.index >= analysis_.environments.first_recent;
  }
  /// The runs of the environment that the step is in.
  [[nodiscard]] const Window& runs_like(const Step& step) const {
    return analysis_.environments.groups[analysis_.environments.of[step.change.index]];
  }

  [[nodiscard]] bool needs_ruling(const Step& blank, const Occasion& occasion) const {
    const TrendStatus least = is_recent(blank) ? TrendStatus::warn : TrendStatus::fail;
    if (occasion.total &&
        (occasion.total->change.status <= least ||
         (gauge_.is_weighed_by_lines() && occasion.total->change.status != TrendStatus::minor))) {
      return true;
    }
    if (std::ranges::any_of(occasion.functions,
                            [&](const auto& one) { return one.second.change.status <= least; })) {
      return true;
    }
    return is_recent(blank) && (!policy_.rules.empty() || policy_.functions.max || may_add_up(blank));
  }

  /// Many functions that each grew a little may have one culprit, and a fall elsewhere may hide their sum.
  [[nodiscard]] bool may_add_up(const Step& blank) const {
    if (!analysis_.environments.counts_repeat) {
      return false;
    }
    double rises = 0;
    for (const Track& track : gauge_.functions) {
      rises += std::max(0.0, blank.growth_of(track.values));
    }
    const double total = gauge_.total[blank.change.previous];
    // Fewer lines can even hide more work within one function.
    return (gauge_.is_weighed_by_lines() && total != gauge_.total[blank.change.index]) ||
           rises > policy_.min_impact * total / 2 ||
           analysis_.rules.total_breach(policy_.trend.step, total, total + rises).status !=
               TrendStatus::minor;
  }

  void settle(const Step& blank, Occasion& occasion) {
    const Ruling& ruling = analysis_.referee->compare(blank.before, blank.after);
    if (!ruling.refusal.empty()) {
      const std::string note = "the runs cannot be compared: " + ruling.refusal;
      if (occasion.total) {
        occasion.total->change.note = note;
      }
      for (auto& [track, step] : occasion.functions) {
        step.change.note = note;
      }
    } else if (analysis_.environments.counts_repeat) {
      settle_counted_functions(blank, ruling, occasion);
      settle_counted_total(blank, ruling, occasion);
    } else {
      settle_noisy(ruling, occasion);
    }
  }

  static void mark_moved(LevelChange& change) {
    change.status = TrendStatus::moved;
    change.limit.clear();
    change.note = "another function is to blame, or the cost only moved";
  }

  /// The comparison alone decides.
  void settle_counted_functions(const Step& blank, const Ruling& ruling, Occasion& occasion) {
    for (auto& [track, step] : occasion.functions) {
      const TrendStatus status = step.change.status;
      if (status <= TrendStatus::warn ||
          (status == TrendStatus::improved && !has_finding(ruling, Status::improved))) {
        mark_moved(step.change);
      }
    }
    for (const KeptDecision& finding : ruling.functions) {
      // A ceiling is about the newest run, not about a change.
      if (finding.decision.status == Status::improved ||
          (is_ceiling(finding) && blank.change.index != runs_like(blank).back())) {
        continue;
      }
      Step& step = occasion.functions.try_emplace(track_of(finding, blank), blank).first->second;
      if (!step.change.finding) {
        adopt(step.change, finding);
        if (is_recent(step) && step.change.status <= TrendStatus::warn) {
          step.undone_at = confirm_revert(step, finding);
        }
      }
    }
  }

  /// The later run that no longer shows the finding, when it too is compared with the run before the step.
  std::optional<std::size_t> confirm_revert(const Step& step, const KeptDecision& finding) {
    for (const auto later : {step.undone_at, std::optional(runs_like(step).back())}) {
      if (!later || *later == step.change.index) {
        continue;
      }
      const Ruling& ruling = analysis_.referee->compare(step.before, {*later});
      // While the function's own cost is still up, any finding may be this one under a new name.
      const auto remains = [&](const KeptDecision& other) {
        return status_of(other) <= status_of(finding) &&
               (later != step.undone_at || track_of(other, step) == track_of(finding, step));
      };
      if (ruling.refusal.empty() && std::ranges::none_of(ruling.functions, remains)) {
        return later;
      }
    }
    return std::nullopt;
  }

  void settle_counted_total(const Step& blank, const Ruling& ruling, Occasion& occasion) const {
    if (!occasion.total && !ruling.total) {
      return;
    }
    Step& step = occasion.total.emplace(blank);
    LevelChange& change = step.change;
    change.before = gauge_.total[change.previous];
    change.after = gauge_.total[change.index];
    if (const double rest = change.after - change.before * ruling.ratio;
        gauge_.is_weighed_by_lines() && std::abs(rest) >= least_listed_share * change.before) {
      step.from_weights = rest;
      change.after -= rest;
      change.note = "without the change that comes from how the source is laid out in lines";
    }
    hold_total_to_limits(analysis_, change);
    if (ruling.total) {
      change.status = status_of(*ruling.total);
      step.unproven = ruling.total->decision.status == Status::inconclusive;
      change.finding = ruling.total;
    } else if (change.status <= TrendStatus::warn) {
      has_finding(ruling, Status::accepted) ? mark_accepted(change) : mark_within_limits(change);
    }
    for (const KeptDecision& finding : ruling.functions) {
      if (explains(finding, change)) {
        change.contributors.push_back({finding.function, finding.decision.figure->value().base,
                                       finding.decision.figure->value().candidate,
                                       finding.decision.figure->impact()});
      }
    }
    if (change.contributors.empty() && step.from_weights == 0) {
      change.contributors =
          find_contributors(gauge_, step, [&](const Track& track) { return step.growth_of(track.values); });
    }
    keep_first(change.contributors, most_contributors);
  }

  [[nodiscard]] bool explains(const KeptDecision& finding, const LevelChange& change) const {
    return finding.decision.status != Status::warn && finding.decision.figure->event == gauge_.event &&
           (finding.decision.rule == RuleKind::functions || finding.decision.rule == RuleKind::total) &&
           finding.decision.figure->impact() * (change.after - change.before) > 0;
  }

  static void mark_within_limits(LevelChange& change) {
    change.status = TrendStatus::minor;
    change.limit.clear();
  }

  static void mark_accepted(LevelChange& change) {
    change.status = TrendStatus::accepted;
    change.note = "the growth of its functions is accepted";
  }

  /// The comparison takes the figures as they stand, so only a finding about a proven step counts.
  void settle_noisy(const Ruling& ruling, Occasion& occasion) {
    if (occasion.total && occasion.total->change.status <= TrendStatus::warn &&
        has_finding(ruling, Status::accepted) &&
        (!ruling.total || status_of(*ruling.total) > occasion.total->change.status)) {
      mark_accepted(occasion.total->change);
    }
    std::map<const Track*, Step> culprits;
    for (auto& [track, step] : occasion.functions) {
      const KeptDecision* finding =
          step.change.after > step.change.before ? finding_about(*track, step, ruling) : nullptr;
      const Track* culprit = finding ? track_of(*finding, step) : nullptr;
      if (finding) {
        LevelChange& change =
            culprit == track ? step.change : culprits.insert_or_assign(culprit, step).first->second.change;
        if (finding->decision.figure->event == gauge_.event) {
          adopt(change, *finding);
        } else {  // The series of exact counts has the figures and the waiver.
          change.status = std::max(change.status, status_of(*finding));
        }
        doubt_if_unproven(analysis_, change);
      }
      if (culprit != track && step.change.status <= TrendStatus::warn) {
        mark_moved(step.change);
      }
    }
    for (auto& [track, step] : culprits) {
      occasion.functions.insert_or_assign(track, std::move(step));
    }
  }

  /// Its own, or else one for several functions that is large enough to hold the step.
  const KeptDecision* finding_about(const Track& track, const Step& step, const Ruling& ruling) {
    const KeptDecision* shared = nullptr;
    for (const KeptDecision& finding : ruling.functions) {
      if (finding.decision.status != Status::improved && track_of(finding, step) == &track) {
        return &finding;
      }
      if (!shared && step.change.status <= TrendStatus::warn &&
          finding.decision.figure->measure == Measure::total &&
          finding.decision.figure->event == gauge_.event &&
          finding.decision.figure->value().growth() > (step.change.after - step.change.before) / 2) {
        shared = &finding;
      }
    }
    return shared;
  }

  static void adopt(LevelChange& change, const KeptDecision& finding) {
    change.before = finding.decision.figure->value().base;
    change.after = finding.decision.figure->value().candidate;
    change.status = status_of(finding);
    change.limit = finding.decision.breach ? finding.decision.breach->text() : "";
    change.note.clear();
    change.finding = finding;
  }

  /// Of functions with one name, the one in the finding's file that grew most.
  const Track* track_of(const KeptDecision& finding, const Step& step) {
    if (by_name_.empty()) {
      for (const Track& track : gauge_.functions) {
        by_name_[demangle(track.symbol)].push_back(&track);
        for (const std::string& symbol : track.former_symbols) {
          by_name_[demangle(symbol)].push_back(&track);
        }
      }
    }
    auto& named = by_name_[finding.function];
    if (named.empty()) {
      named.push_back(&steps_.costless.emplace_back(
          Track{.symbol = finding.function, .values = std::vector<double>(gauge_.total.size())}));
      steps_.functions.try_emplace(named.back());
    }
    return std::ranges::max(named, {}, [&](const Track* track) {
      return std::pair(track->file == base_name(finding.blame->location.file), step.growth_of(track->values));
    });
  }

  const Analysis& analysis_;
  const Gauge& gauge_;
  const Policy& policy_;
  GaugeSteps& steps_;
  std::map<std::string, std::vector<const Track*>> by_name_;
};

}  // namespace

void apply_rulings(const Analysis& analysis, GaugeSteps& steps) { Settler(analysis, steps).run(); }

}  // namespace profgate::history
