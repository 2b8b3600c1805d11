// Holds a change of level against the rules' limits and waivers.
#pragma once

#include <string>
#include <vector>

#include "history/timeline.hpp"
#include "profgate/history/trend_result.hpp"

namespace profgate::history {

struct Breach {
  TrendStatus status = TrendStatus::minor;  ///< Or `warn` or `fail`.
  std::string limit;
};

/// The rules as they apply to one gauge of one workload.
class GaugeRules {
 public:
  GaugeRules(const Policy& policy, const Gauge& gauge, std::string workload, const std::string& today);

  [[nodiscard]] const Policy& policy() const { return *policy_; }
  /// `limits` are those of a total. Time has no tighter ones than Policy::total_time, and memory has its own.
  [[nodiscard]] Breach total_breach(const Limits& limits, double before, double after) const;
  /// `total` is the whole program's cost before.
  [[nodiscard]] Breach function_breach(double before, double after, double total) const;

  /// The waiver for the total whose levels cover these, or null. For what no comparison of two runs shows.
  [[nodiscard]] const Waiver* find_waiver(double before, double after) const;
  /// The entry for the rules' `accept` list that would cover them.
  [[nodiscard]] std::string waiver_entry(double before, double after) const;
  [[nodiscard]] std::string waiver_entry(const KeptDecision& finding) const;

 private:
  [[nodiscard]] Breach breach(const Limits& limits, double before, double after) const;
  [[nodiscard]] std::string entry_text(Waiver waiver) const;
  /// How far a level may be from the one in a waiver.
  [[nodiscard]] double slack() const { return gauge_->kind == GaugeKind::exact ? 0.01 : 0.03; }

  const Policy* policy_;
  const Gauge* gauge_;
  std::string workload_;
  std::vector<const Waiver*> waivers_;
};

}  // namespace profgate::history
