// Decides which waivers hold for a workload, and keeps account of the growth that they accept.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "rules/judge/figure.hpp"

namespace profgate::judging {

class WaiverBook {
 public:
  explicit WaiverBook(const Scope& scope);

  /// Starts on a study: finds the waivers that cover a function's own figure.
  void open(const Study& study);
  /// If a waiver covers the finding, marks it accepted and returns true. `id` is no_pair for a total.
  /// A waiver that is for another baseline becomes the finding's advice.
  bool accept(Finding& finding, const Figure& figure, PairId id);
  /// Takes all of a cause's growth as accepted.
  void excuse(const Cause& cause);
  /// How much of a cause's growth is accepted, in this study or by the exact counts before it.
  [[nodiscard]] double accepted_growth(const Cause& cause);
  /// How much of a total's growth is accepted; `base` is the baseline's total.
  [[nodiscard]] double accepted_growth(double base) const;
  /// Ends the study, and reports its waivers that no finding has shown.
  void close(std::vector<Finding>& findings);
  /// Sentences on waivers that were meant for a finding but have expired or been outgrown.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Cover {
    std::size_t waiver;
    PairId id;
    Figure figure;
  };
  [[nodiscard]] bool names(const Waiver& waiver, PairId id) const;
  [[nodiscard]] bool is_about(const Waiver& waiver, const Figure& figure) const;
  [[nodiscard]] bool holds(const Waiver& waiver, const Figure& figure);
  void mark_accepted(Finding& finding, std::size_t waiver);

  const Scope& scope_;
  const Study* study_ = nullptr;
  std::vector<NamePattern> patterns_;  ///< [waiver]
  std::vector<bool> shown_;            ///< [waiver]
  std::vector<Cover> covers_;
  std::map<PairId, double> accepted_;             ///< Growth, in this study's main metric.
  std::map<std::string, double> accepted_ratio_;  ///< By qualified name, from earlier studies.
  double accepted_share_ = 0;                     ///< Of the program, from earlier studies.
  std::vector<std::string> warnings_;
};

}  // namespace profgate::judging
