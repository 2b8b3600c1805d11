// Asks the verdict about each shift, and adds what only a history knows: whether it is new, and still there.
#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "history/trend/analysis.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {
namespace {

/// An index into Quantity::functions, or else the total.
using SeriesId = std::size_t;
constexpr SeriesId the_total = std::numeric_limits<SeriesId>::max();

/// The series that shifted between the same runs.
using ShiftsTogether = std::map<SeriesId, const Shift*>;

class StepJudge {
 public:
  explicit StepJudge(const QuantityContext& context)
      : context_(context),
        quantity_(context.quantity),
        judge_(context.judge),
        shifts_(function_shifts(context)) {
    for (const auto& [id, shifts] : shifts_) {
      steps_.functions.try_emplace(id);
    }
    shifts_[the_total] = total_shifts(context);
  }

  JudgedSteps run() && {
    std::map<std::pair<Window, Window>, ShiftsTogether> places;
    for (const auto& [id, shifts] : shifts_) {
      for (const Shift& shift : shifts) {
        places[{shift.before, shift.after}][id] = &shift;
      }
    }
    // A rule may be about calls, and many small rises may have one culprit, so no new night goes uncompared.
    for (const Window& runs : context_.environments.groups) {
      for (std::size_t i = 1; i < runs.size() && counts_repeat(); ++i) {
        if (context_.is_recent(runs[i])) {
          places.try_emplace({{runs[i - 1]}, {runs[i]}});
        }
      }
    }
    for (const auto& [windows, together] : places) {
      const Shift place{windows.first, windows.second};
      const ComparedRuns* compared =
          matters(place, together) ? judge_.compare(quantity_, place.before, place.after) : nullptr;
      add_functions(place, together, compared);
      if (together.contains(the_total)) {
        add_total(*together.at(the_total), compared);
      }
    }
    return std::move(steps_);
  }

 private:
  [[nodiscard]] bool counts_repeat() const { return context_.environments.counts_repeat; }

  [[nodiscard]] std::optional<Decision> by_levels(SeriesId id, const Shift& shift, BeforeAfter levels) const {
    MeasuredChange figure = figure_of(quantity_, levels);
    if (id != the_total) {
      figure.measure = Measure::self;
      figure.program.base = level_in(quantity_.total, shift.before);
    }
    return judge_.levels().step(id == the_total ? quantity_.rule : RuleKind::functions, figure);
  }

  /// Comparing takes long, so of the older runs only those around a large shift are compared.
  [[nodiscard]] bool matters(const Shift& place, const ShiftsTogether& together) const {
    const bool is_recent = context_.is_recent(place.after.front());
    return (is_recent && counts_repeat()) || std::ranges::any_of(together, [&](const auto& one) {
             const auto decision = by_levels(one.first, place, one.second->levels);
             return decision && (is_recent || decision->status != Status::warn);
           });
  }

  /// `also_accepted` is a share of the total.
  [[nodiscard]] std::optional<Decision> judge_total(const Shift& shift, const ComparedRuns* compared,
                                                    double also_accepted = 0) const {
    const auto* total = compared ? compared->total(quantity_) : nullptr;
    const MeasuredChange figure =
        total && counts_repeat() ? total->figure : figure_of(quantity_, shift.levels);
    const double share = total && total->accepted > 0 ? total->accepted / total->figure.change.base : 0;
    return judge_.levels().step(quantity_.rule, figure, (share + also_accepted) * figure.change.base);
  }

  /// Whether the total would still fail once its failing functions are accepted.
  [[nodiscard]] bool needs_own_waiver(const Shift& shift, const ComparedRuns* compared) const {
    if (!compared || quantity_.rule == RuleKind::side_event || quantity_.rule == RuleKind::peak_memory) {
      return true;
    }
    double share = 0;
    for (const auto& [finding, members] : compared->functions) {
      const Decision& decision = finding.decision;
      const bool covers = judge_.status_of(decision) == TrendStatus::fail && decision.figure->is_main_event;
      share += covers ? decision.figure->impact() : 0;
    }
    const auto rest = judge_total(shift, compared, share);
    return rest && judge_.status_of(*rest) == TrendStatus::fail;
  }

  void add_total(const Shift& shift, const ComparedRuns* compared) {
    const auto* total = compared ? compared->total(quantity_) : nullptr;
    auto decision = judge_total(shift, compared);
    if (decision && total) {
      decision->reason = total->reason == Reason::waits_more ? total->reason : decision->reason;
    }
    LevelChange& step =
        steps_.total.emplace_back(step_for(the_total, shift, judge_.keep(decision), compared));
    if (step.status == TrendStatus::fail && needs_own_waiver(shift, compared)) {
      step.waiver = judge_.waiver_for(*decision, "");
    }
    if (total) {
      step.contributors = main_causes(total->causes, total->figure.impact());
    }
    // New branches that may be harmless stay in creep, where enough of them add up to proof.
    const auto [low, high] = std::minmax(shift.levels.base, shift.levels.candidate);
    const auto as_rise = by_levels(the_total, shift, {low, high});
    const bool is_large =
        as_rise && (as_rise->breach->status == Status::fail || step.status == TrendStatus::accepted);
    const bool is_in_doubt = decision && decision->status == Status::inconclusive &&
                             decision->breach->doubt == Doubt::new_branches;
    if (is_large && low > 0 && !is_in_doubt) {
      steps_.large.push_back(shift);
    }
  }

  void add_functions(const Shift& place, const ShiftsTogether& together, const ComparedRuns* compared) {
    const bool has_verdict = compared != nullptr && compared->refusal.empty();
    std::set<SeriesId> blamed;
    bool any_improved = false;
    for (std::size_t i = 0; has_verdict && i < compared->functions.size() && quantity_.is_cost(); ++i) {
      const auto& [finding, members] = compared->functions[i];
      any_improved |= finding.decision.status == Status::improved;
      const Shift* proof = proof_of(compared->functions[i], place, together);
      const auto id = proof ? function_of(*finding.blame) : std::nullopt;
      if (id && blamed.insert(*id).second) {
        const auto own = together.find(*id);
        add_function(*id, own == together.end() ? *proof : *own->second, finding, compared);
      }
    }
    for (const auto& [id, shift] : together) {
      if (id == the_total || blamed.contains(id)) {
        continue;
      }
      const auto decision = by_levels(id, *shift, shift->levels);
      if (decision && has_verdict && (!any_improved || decision->status != Status::improved)) {
        steps_.functions[id].push_back(change_at(*shift, shift->levels, TrendStatus::moved));
      } else {
        add_function(id, *shift, judge_.keep(decision), compared);
      }
    }
  }

  /// The shift that makes a finding a step, or null. Noisy runs were compared as they stand, so there it
  /// takes a rise that the detector found.
  [[nodiscard]] const Shift* proof_of(const ComparedRuns::Function& function, const Shift& place,
                                      const ShiftsTogether& together) const {
    const Decision& decision = function.finding.decision;
    // A ceiling is about the newest run, not about a change.
    if (decision.status == Status::improved ||
        (decision.breach && decision.breach->is_ceiling && place.after.back() != newest_like(place))) {
      return nullptr;
    }
    if (counts_repeat()) {
      return &place;
    }
    const auto is_member = [&](const std::string& symbol) { return function.members.contains(symbol); };
    const auto proof = std::ranges::find_if(together, [&](const auto& one) {
      return one.first != the_total && one.second->levels.growth() > 0 &&
             (is_member(quantity_.functions[one.first].symbol) ||
              std::ranges::any_of(quantity_.functions[one.first].former_symbols, is_member));
    });
    return proof == together.end() ? nullptr : proof->second;
  }

  void add_function(SeriesId id, const Shift& shift, const std::optional<KeptDecision>& finding,
                    const ComparedRuns* compared) {
    LevelChange& step = steps_.functions[id].emplace_back(step_for(id, shift, finding, compared));
    // Only the total's own waiver accepts a side event.
    if (step.status == TrendStatus::fail && finding->blame &&
        finding->decision.rule != RuleKind::side_event) {
      step.waiver = judge_.waiver_for(finding->decision, finding->waiver_name);
    }
  }

  [[nodiscard]] LevelChange change_at(const Shift& shift, BeforeAfter figures, TrendStatus status) const {
    return {.previous = shift.before.back(),
            .index = shift.after.front(),
            .before = figures.base,
            .after = figures.candidate,
            .confidence = shift.confidence,
            .may_be_chance = !is_proven(shift),
            .status = status};
  }

  [[nodiscard]] LevelChange step_for(SeriesId id, const Shift& shift,
                                     const std::optional<KeptDecision>& finding,
                                     const ComparedRuns* compared) {
    LevelChange step =
        change_at(shift, finding && finding->blame ? finding->decision.figure->value() : shift.levels,
                  finding ? status_now(id, shift, finding->decision) : TrendStatus::minor);
    step.finding = finding;
    step.refusal = compared ? compared->refusal : "";
    return step;
  }

  [[nodiscard]] bool is_proven(const Shift& shift) const {
    return shift.confidence >= 1 - context_.significance;
  }

  [[nodiscard]] TrendStatus status_now(SeriesId id, const Shift& shift, const Decision& decision) {
    const TrendStatus status = judge_.status_of(decision);
    if (status > TrendStatus::warn) {
      return status == TrendStatus::improved && !is_proven(shift) ? TrendStatus::minor : status;
    }
    const bool is_gone = is_undone(id, shift, decision.status);
    if (!is_gone && context_.is_recent(shift.after.front())) {
      return is_proven(shift) ? status : TrendStatus::warn;
    }
    if (status == TrendStatus::warn && quantity_.is_exact()) {
      return TrendStatus::minor;  // Exact counts have too many of these to list the past ones.
    }
    return is_gone ? TrendStatus::reverted : TrendStatus::old;
  }

  [[nodiscard]] std::size_t newest_like(const Shift& shift) const {
    return context_.environments.groups[context_.environments.of[shift.after.front()]].back();
  }

  /// The first later run at which the series is more than half way back, and no longer as far beyond its
  /// limit.
  [[nodiscard]] std::optional<std::size_t> run_back_down(SeriesId id, const Shift& shift, Status status) {
    const auto& environment_of = context_.environments.of;
    for (const Shift& later : shifts_[id]) {
      const std::size_t run = later.after.front();
      if (run > shift.after.front() && environment_of[run] == environment_of[shift.after.front()] &&
          later.levels.candidate < (shift.levels.base + shift.levels.candidate) / 2) {
        const auto decision = by_levels(id, shift, {shift.levels.base, later.levels.candidate});
        if (!decision || decision->status > status) {
          return run;
        }
      }
    }
    return std::nullopt;
  }

  /// A new step of exact counts is undone only if a later run passes against the run before it.
  [[nodiscard]] bool is_undone(SeriesId id, const Shift& shift, Status status) {
    const auto back = run_back_down(id, shift, status);
    if (!counts_repeat() || !context_.is_recent(shift.after.front())) {
      return back.has_value();
    }
    const auto remains = [&](const Decision& later) {
      return later.status <= std::max(status, Status::inconclusive);
    };
    const auto passes = [&](std::size_t run) {
      const ComparedRuns& compared = *judge_.compare(quantity_, shift.before, {run});
      if (!compared.refusal.empty()) {
        return run == back;
      }
      if (id == the_total) {
        const auto later = judge_total(shift, &compared);
        return !later || !remains(*later);
      }
      // While the function's own cost is still up, any finding may be this one under a new name.
      return std::ranges::none_of(compared.functions, [&](const ComparedRuns::Function& other) {
        return remains(other.finding.decision) && (run != back || function_of(*other.finding.blame) == id);
      });
    };
    return (back && passes(*back)) || passes(newest_like(shift));
  }

  /// Of the functions that have had the culprit's symbol, the one in its file.
  [[nodiscard]] std::optional<SeriesId> function_of(const Blame& blame) {
    if (ids_by_symbol_.empty()) {
      for (SeriesId id = 0; id < quantity_.functions.size(); ++id) {
        ids_by_symbol_[quantity_.functions[id].symbol].push_back(id);
        for (const std::string& symbol : quantity_.functions[id].former_symbols) {
          ids_by_symbol_[symbol].push_back(id);
        }
      }
    }
    std::optional<SeriesId> found;
    if (const auto ids = ids_by_symbol_.find(blame.culprit.symbol); ids != ids_by_symbol_.end()) {
      for (const SeriesId id : ids->second) {
        found = !found || quantity_.functions[id].file == base_name(blame.location.file) ? id : found;
      }
    }
    return found;
  }

  const QuantityContext& context_;
  const Quantity& quantity_;
  WorkloadJudge& judge_;
  std::map<SeriesId, std::vector<Shift>> shifts_;
  std::unordered_map<std::string_view, std::vector<SeriesId>> ids_by_symbol_;  ///< Filled on first use.
  JudgedSteps steps_;
};

}  // namespace

JudgedSteps judge_steps(const QuantityContext& context) { return StepJudge(context).run(); }

std::vector<Contributor> main_causes(std::vector<Contributor> causes, double growth) {
  constexpr std::size_t most_listed = 5;
  std::erase_if(causes, [&](const Contributor& cause) {
    return growth == 0 || cause.impact / growth < 1 / constants::negligible_ratio;
  });
  std::ranges::stable_sort(causes, std::greater{},
                           [&](const Contributor& cause) { return cause.impact / growth; });
  keep_first(causes, most_listed);
  return causes;
}

}  // namespace profgate::history
