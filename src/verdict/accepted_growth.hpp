// How much of one profile's growth the waivers accept.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "verdict/context.hpp"

namespace profgate::judging {

/// Work that is accepted takes time, which needs no second waiver tied to one machine's speed. This carries
/// it from one profile to the next, and to the process. All are fractions of the baseline.
struct AcceptedShares {
  double program = 0;
  std::map<std::string, double> culprits;  ///< By qualified name.
};

class AcceptedGrowth {
 public:
  /// Uses `shares` if the profile is sampled, and adds to them. The context and the profile must outlive
  /// this.
  AcceptedGrowth(const Context& context, const ComparedProfile& profile, AcceptedShares& shares);

  /// Of the waivers that name the function, the one that does most for the figure.
  [[nodiscard]] std::optional<WaiverUse> waiver(PairId id, const MeasuredChange& figure) const;
  /// Each waiver with a function that it names, if that function's figure grew.
  [[nodiscard]] const std::vector<std::pair<PairId, WaiverUse>>& own_uses() const { return own_uses_; }
  // Each takes one of the profile's attributions, and answers in its metric.
  [[nodiscard]] double of_cause(const Attribution& of, std::size_t index) const;
  [[nodiscard]] double of_total(const Attribution& of) const;

 private:
  void find_uses();
  void add_uses(std::size_t waiver, const Attribution& of, PairId id);
  [[nodiscard]] double through_waivers(const Attribution& of, const Cause& cause) const;
  [[nodiscard]] double through_functions(const Comparison& comparison, const Cause& cause) const;

  const Context* context_;
  const ComparedProfile* profile_;
  std::map<PairId, std::vector<std::size_t>> named_;
  std::vector<std::pair<PairId, WaiverUse>> own_uses_;
  /// The functions' own figures whose waivers hold, by event and function.
  std::multimap<std::pair<std::string, PairId>, MeasuredChange> held_;
  // In the main metric, with what earlier profiles accept.
  std::vector<double> by_cause_;
  double total_ = 0;
};

}  // namespace profgate::judging
