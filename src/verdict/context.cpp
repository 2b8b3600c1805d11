#include "verdict/context.hpp"

namespace profgate::judging {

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
