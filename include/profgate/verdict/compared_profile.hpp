// One profiler's view of a workload: both profiles, matched, and attributed in each metric that is asked for.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profgate/attribute/attribution.hpp"
#include "profgate/diff/settings.hpp"
#include "profgate/policy/breach.hpp"

namespace profgate {

/// Works things out on first use, so it is not thread-safe.
class ComparedProfile {
 public:
  /// `event` is the main metric, which both profiles have. The policy and the profiles must outlive this.
  ComparedProfile(const Policy& policy, Machines machines, const Profile& base, const Profile& candidate,
                  std::string event);
  ComparedProfile(const ComparedProfile&) = delete;
  ComparedProfile& operator=(const ComparedProfile&) = delete;

  [[nodiscard]] const Attribution& main() const { return *attribution(""); }
  [[nodiscard]] const Comparison& comparison() const { return main().comparison(); }
  /// For the main metric if `event` is empty. Null unless both profiles have it.
  [[nodiscard]] const Attribution* attribution(const std::string& event) const;

  [[nodiscard]] const std::optional<SettingsChange>& settings() const { return settings_; }

  /// For each pattern, the functions that it matches by their name on either side.
  [[nodiscard]] std::vector<std::vector<PairId>> find(std::span<const NamePattern> patterns) const;
  /// In the working set of either side.
  [[nodiscard]] bool is_hot(PairId id) const;
  /// Whether any of its members is.
  [[nodiscard]] bool is_hot(const Cause& cause) const;

  // The figures that limits apply to. Each takes one of this profile's attributions.
  [[nodiscard]] MeasuredChange total_figure(const Attribution& of) const;
  [[nodiscard]] MeasuredChange cause_figure(const Attribution& of, const Cause& cause) const;
  /// With `callers`, only the part that is due to them. None if the profiles lack it.
  [[nodiscard]] std::optional<MeasuredChange> function_figure(const Attribution& of, PairId id,
                                                              Measure measure,
                                                              const NamePattern& callers = {}) const;

 private:
  struct InMetric {
    explicit InMetric(Comparison compared) : comparison(std::move(compared)), attribution(comparison) {}
    Comparison comparison;
    Attribution attribution;
  };
  /// One, or two if it was renamed.
  [[nodiscard]] std::vector<std::string_view> symbols_of(PairId id) const;
  [[nodiscard]] MeasuredChange cost_figure(const Attribution& of, const Change& change,
                                           Measure measure) const;
  /// The calls and inclusive cost that are due to some callers; none if no such caller is known.
  [[nodiscard]] std::optional<CallChange> due_to(const Comparison& compared, PairId id,
                                                 const NamePattern& callers) const;

  const Policy& policy_;
  DiffOptions options_;
  const Profile& base_;
  const Profile& candidate_;
  std::string event_;
  Matching matching_;
  std::optional<SettingsChange> settings_;
  mutable std::map<std::string, std::unique_ptr<InMetric>> metrics_;
  mutable std::vector<bool> hot_;
};

}  // namespace profgate
