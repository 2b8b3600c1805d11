// The sequential test for a program's benchmarks: each is measured until its own verdict is clear.
#pragma once

#include <functional>
#include <optional>

#include "profgate/record/sequential.hpp"
#include "profgate/verdict/judge.hpp"
#include "record/benchmark_session.hpp"

namespace profgate::record {

/// Starts the session, calls `check`, and goes on from there. Marks the evidence as made in pairs.
[[nodiscard]] TestEnding test_benchmarks(BenchmarkSession& session, const Policy& policy,
                                         JudgeOptions options, double budget_seconds,
                                         const std::function<void()>& check);

}  // namespace profgate::record
