// What more measuring could still change about a judgement of interleaved runs.
#pragma once

#include "profgate/verdict/judgement.hpp"

namespace profgate {

struct OpenQuestions {
  // These can change the verdict.
  bool repeat_counts = false;  ///< Counts fail, and one run cannot show that they repeat.
  bool counts = false;         ///< Counts vary from run to run, across a limit.
  bool instructions = false;   ///< They would settle what source lines or samples leave in doubt.
  bool time = false;           ///< Time or memory may break a limit, or time may yet acquit.

  // These only add to a failure.
  bool culprit = false;   ///< Samples would name the function behind failing time, or confirm it.
  bool headline = false;  ///< Time looks far worse than what failed, and is not yet proven.

  [[nodiscard]] bool affect_verdict() const { return repeat_counts || counts || time; }
};

[[nodiscard]] OpenQuestions open_questions(const WorkloadJudgement& workload);

}  // namespace profgate
