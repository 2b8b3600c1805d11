// Lets a caller see the studies behind a verdict while they exist.
#pragma once

#include <functional>
#include <span>

#include "rules/judge/rule_findings.hpp"

namespace profgate::judging {

/// Gets each study with the rules in force for it, and its workload's result.
using Inspector = std::function<void(const Scope&, const Study&, std::span<const RuleUse>, const Result&)>;

/// As judge(). `inspect` may be empty.
Result judge_and_inspect(std::span<Workload> workloads, const Policy& policy, const JudgeOptions& options,
                         const Inspector& inspect);

}  // namespace profgate::judging
