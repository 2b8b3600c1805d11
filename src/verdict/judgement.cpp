#include "profgate/verdict/judgement.hpp"

#include <algorithm>

namespace profgate {

Change JudgedTotal::as_built() const {
  Change change = figure.without(accepted).change;
  change.bias_variance = layout_spread > 0 ? 0 : change.bias_variance;
  return change;
}

const JudgedTotal* WorkloadJudgement::process_total(RuleKind rule) const {
  const auto found = std::ranges::find_if(
      totals, [&](const JudgedTotal& total) { return total.rule == rule && !total.profile; });
  return found == totals.end() ? nullptr : &*found;
}

const SettingsChange* WorkloadJudgement::settings() const {
  const auto found =
      std::ranges::find_if(profiles, [](const auto& profile) { return profile->settings().has_value(); });
  return found == profiles.end() ? nullptr : &*(*found)->settings();
}

bool yields_to_speed(const Decision& decision) {
  return decision.breach && !decision.breach->is_ceiling &&
         (decision.rule == RuleKind::functions || decision.rule == RuleKind::total ||
          decision.rule == RuleKind::total_time);
}

bool WorkloadJudgement::has(Reason reason) const {
  return std::ranges::count(decisions, reason, &Decision::reason) > 0;
}

}  // namespace profgate
