// Measures a baseline and a candidate in pairs, and stops as soon as the verdict is clear.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "profgate/record/session.hpp"
#include "profgate/util/timer.hpp"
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

struct TestEnding {
  double error_share = 0;  ///< The largest of any workload's last look.
  /// If the budget ended a measurement that more runs might have settled, its runs a side.
  std::optional<std::size_t> runs_at_budget;
};

class SequentialTest {
 public:
  /// The session's sides are the baseline and the candidate. The budget's clock starts now.
  SequentialTest(Session& session, const Policy& policy, JudgeOptions options, double budget_seconds);

  /// Takes the first pair, calls `check`, and chooses the tools.
  void start(const std::function<void()>& check);
  /// Call after start(). Marks the session's evidence as made in pairs.
  [[nodiscard]] TestEnding finish();

 private:
  [[nodiscard]] Judgement look(double error_share);
  [[nodiscard]] bool wants_details(const OpenQuestions& open);
  void measure_pair(const OpenQuestions& open);
  void count_again();

  Session* session_;
  const Policy* policy_;
  JudgeOptions options_;
  double budget_;
  std::uint64_t pairing_;
  Timer timer_;
  double pair_seconds_ = 0;   ///< What the last pair took.
  double details_until_ = 0;  ///< When to stop adding detail to a failure; 0 before there is one.
  bool tried_counter_ = false;
  bool counts_beside_instrumentation_ = false;
};

}  // namespace profgate
