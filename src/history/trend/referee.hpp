// Compares stored runs as `compare` does, so that a trend has no opinion of its own on what a change means.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "history/trend/environments.hpp"
#include "profgate/history/trend_result.hpp"
#include "profgate/verdict/judge.hpp"

namespace profgate::history {

struct Ruling {
  std::string refusal;                  ///< Why the runs cannot be compared; if so, the rest is empty.
  std::vector<KeptDecision> functions;  ///< Most important first.
  std::optional<KeptDecision> total;    ///< About the gauge's total.
  double ratio = 1;                     ///< Of the two totals, without growth from gcov's line weights.
};

/// The timeline and the gauge must outlive it.
class Referee {
 public:
  Referee(const Timeline& timeline, const Gauge& gauge, const Policy& policy, const std::string& today);

  /// False for a CSV file.
  [[nodiscard]] bool has_runs() const { return !timeline_->stored.empty(); }
  /// Pools the few runs of each window that are nearest to the other. This reads them in full, so it is slow.
  [[nodiscard]] const Ruling& compare(Window before, Window after);

 private:
  [[nodiscard]] Evidence pooled(const Window& runs) const;
  [[nodiscard]] Ruling rule_on(const Window& before, const Window& after) const;

  const Timeline* timeline_;
  const Gauge* gauge_;
  std::shared_ptr<Policy> policy_;
  JudgeOptions options_;
  std::map<std::pair<Window, Window>, Ruling> rulings_;
};

}  // namespace profgate::history
