// Finds the function that `explain` is asked about, in each workload.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "profgate/verdict/judgement.hpp"

namespace profgate::report {

/// The functions of one workload that a name matches; those that changed most, if there are many.
struct Matches {
  const WorkloadJudgement* workload;
  std::vector<std::pair<std::size_t, PairId>> functions{};  ///< Each with the index of its profile.
  Status worst = Status::improved;                          ///< Of the decisions about them.
  bool changed = false;      ///< One has a decision, or its cost or calls moved clearly.
  double largest_share = 0;  ///< Of a change in one of them, in the workload's total.
};

/// The worst first, and the unchanged last. Throws if the name matches nothing.
[[nodiscard]] std::vector<Matches> find_matches(const Judgement& judgement, const std::string& name);

}  // namespace profgate::report
