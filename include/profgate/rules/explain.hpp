// How one function was matched, measured and judged.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "profgate/rules/judge.hpp"

namespace profgate {

/// One function under one profiler.
struct Explanation {
  struct Topic {
    std::string label;
    std::vector<std::string> sentences;
  };
  std::string function;
  Location location;
  std::string context;  ///< The workload, if it has a name, and the profiler.
  std::vector<Topic> topics;
};

/// `name` is a pattern as in a rule, and may be the function's old name. Throws if it matches nothing.
[[nodiscard]] std::vector<Explanation> explain(std::span<Workload> workloads, const Policy& policy,
                                               const JudgeOptions& options, const std::string& name);

}  // namespace profgate
