// Measures a baseline and a candidate in pairs, and stops as soon as the verdict is clear.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "profgate/record/session.hpp"
#include "profgate/rules/judge.hpp"

namespace profgate {

/// The test ends here whatever the budget.
inline constexpr std::size_t most_pairs = 200;

/// The part of the error rate spent by a look after this many pairs; 0 if there is no look.
[[nodiscard]] double error_share_after(std::size_t pairs);
/// The part spent by the last look, when the budget has run out. With all the others it is at most 1.
inline constexpr double final_error_share = 0.35;

class SequentialTest {
 public:
  /// The session's sides are the baseline and the candidate. The budget's clock starts now.
  SequentialTest(Session& session, const Policy& policy, JudgeOptions options, double budget_seconds);

  /// Takes the first pair, and chooses the tools.
  void start();
  /// Call after start().
  [[nodiscard]] Result finish();
  /// A copy of both sides as they stand, marked as made in pairs.
  [[nodiscard]] Workload recorded() const;

 private:
  [[nodiscard]] double elapsed() const;
  [[nodiscard]] Result look(double error_share, bool time_must_pass) const;
  [[nodiscard]] bool settles(const Result& result);
  [[nodiscard]] Result last_look() const;
  void measure_pair();

  Session* session_;
  const Policy* policy_;
  JudgeOptions options_;
  double budget_;
  std::uint64_t pairing_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double pair_seconds_ = 0;  ///< What the last pair took.
  double naming_until_ = 0;  ///< When to give up finding the function behind failing time; 0 before it fails.
  bool want_samples_ = false;
};

}  // namespace profgate
