// Leads from a decision's ids to what `attribute` knows about them.
#include "profgate/symbols/name.hpp"
#include "profgate/verdict/judge.hpp"

namespace profgate {

BlameIndex::BlameIndex(const WorkloadJudgement& workload, std::span<const PatchedFile> patch,
                       const std::string& source_root)
    : workload_(&workload), patch_(patch) {
  const auto root_of = [&](const Evidence& side) {
    return side.provenance.source_root.empty() ? source_root : side.provenance.source_root;
  };
  roots_ = {root_of(workload.sides.base()), root_of(workload.sides.candidate())};
}

Blame BlameIndex::of(const Decision& decision, bool in_full) {
  const ComparedProfile& own = *workload_->profiles[*decision.profile];
  const Attribution& attribution = *own.attribution(decision.figure->event);
  const Comparison& comparison = attribution.comparison();
  const Cause* cause = decision.cause ? &attribution.causes()[*decision.cause] : nullptr;
  Blame blame = blame_for(attribution, decision.function, cause, roots_);
  if (!in_full) {
    return blame;
  }
  const Suspects& suspects = suspects_.try_emplace(&attribution, comparison, patch_).first->second;
  trace(blame, comparison, decision.function, cause, suspects, roots_);
  const std::vector patterns{NamePattern::exactly(demangle(blame.culprit.symbol))};
  const bool is_unique = workload_->profiles.size() > 1 && own.find(patterns).front().size() == 1;
  for (const auto& other : workload_->profiles) {
    const bool has_more =
        blame.location.line == 0 || (blame.path.empty() && other->comparison().has_call_graph());
    if (other.get() != &own && has_more) {
      if (const auto found = other->find(patterns).front(); found.size() == 1 && is_unique) {
        trace_in_other(blame, other->comparison(), found.front(), roots_);
      }
    }
  }
  return blame;
}

}  // namespace profgate
