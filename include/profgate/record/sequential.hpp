// Measures a baseline and a candidate in pairs, and stops as soon as the verdict is clear.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

#include "profgate/record/session.hpp"
#include "profgate/verdict/judge.hpp"
#include "profgate/verdict/open_questions.hpp"

namespace profgate {

/// The test ends here whatever the budget.
inline constexpr std::size_t most_pairs = 200;

/// The part of the error rate spent by a look after this many pairs; 0 if there is no look.
[[nodiscard]] double error_share_after(std::size_t pairs);
/// The part spent by the last look, when the budget has run out. With all the others it is at most 1.
inline constexpr double final_error_share = 0.35;

/// For Provenance::pairing.
[[nodiscard]] std::uint64_t new_pairing();

class SequentialTest {
 public:
  /// The session's sides are the baseline and the candidate. The budget's clock starts now.
  SequentialTest(Session& session, const Policy& policy, JudgeOptions options, double budget_seconds);

  /// Takes the first pair, calls `check`, and chooses the tools.
  void start(const std::function<void()>& check);
  /// Call after start(). The judgement refers to the session's evidence, which is now marked as made in
  /// pairs.
  [[nodiscard]] Judgement finish();
  /// Whether finish() stopped at the budget, where more runs might have given another verdict.
  [[nodiscard]] bool ran_out_of_budget() const { return ran_out_; }
  /// That of finish()'s look.
  [[nodiscard]] double error_share() const { return options_.error_share; }

 private:
  [[nodiscard]] double elapsed() const;
  [[nodiscard]] Judgement look(double error_share);
  [[nodiscard]] bool wants_details(const OpenQuestions& open);
  void measure_pair(const OpenQuestions& open);
  void count_again();

  Session* session_;
  const Policy* policy_;
  JudgeOptions options_;
  double budget_;
  std::uint64_t pairing_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double pair_seconds_ = 0;   ///< What the last pair took.
  double details_until_ = 0;  ///< When to stop adding detail to a failure; 0 before there is one.
  bool tried_counter_ = false;
  bool counts_beside_instrumentation_ = false;
  bool ran_out_ = false;
};

}  // namespace profgate
