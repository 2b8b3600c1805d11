#include "verdict/context.hpp"

namespace profgate::judging {

std::optional<WaiverUse> Context::best_waiver(std::span<const std::size_t> waivers,
                                              const MeasuredChange& figure) const {
  std::optional<WaiverUse> best;
  for (const std::size_t index : waivers) {
    const auto state = test_waiver(policy.waivers[index], figure, sides.name(), options.today);
    if (state && (!best || *state < best->state)) {
      best = {index, *state, figure};
    }
  }
  return best;
}

std::optional<WaiverUse> Context::total_waiver(const MeasuredChange& figure, bool fall) const {
  std::vector<std::size_t> waivers;
  for (std::size_t index = 0; index < policy.waivers.size(); ++index) {
    if (policy.waivers[index].function.empty() && policy.waivers[index].accepts_fall == fall) {
      waivers.push_back(index);
    }
  }
  return best_waiver(waivers, figure);
}

Decision Context::decide(Decision decision, const std::optional<Breach>& breach, double share) const {
  decision.interval = test.interval(*decision.figure);
  decision.breach = breach;
  decision.status = holds(decision.waiver) || !breach ? Status::accepted : breach->status;
  if (decision.status == Status::inconclusive && breach->doubt == Doubt::noise) {
    const MeasuredChange rest = decision.figure->without(decision.accepted);
    decision.runs_needed =
        test.runs_needed(rest.change, rest.change.candidate - breach->threshold(rest), share);
  }
  return decision;
}

}  // namespace profgate::judging
