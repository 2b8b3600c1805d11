// Small profiles with chosen figures, and a judgement of them in a few words.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "profgate/policy/load.hpp"
#include "profgate/util/text.hpp"
#include "profgate/verdict/judge.hpp"

namespace profgate::made_up {

struct Counted {
  std::string name;
  double cost;
  std::int64_t calls = 1;
  std::string caller = "main";
};

/// One run of exact instructions with a call graph. `main` costs 10,000.
inline Profile instructions(std::vector<Counted> functions) {
  Profile profile{.tool = "callgrind", .format = "callgrind"};
  profile.add_metric({.name = "Ir", .unit = "count"});
  profile.add_run();
  functions.insert(functions.begin(), {"main", 10'000, 1, ""});
  for (const auto& [name, cost, calls, caller] : functions) {
    const FunctionId id = profile.add_function({.symbol = profile.strings.intern(name)});
    profile.runs[0].self[0][id] = cost;
    profile.runs[0].calls[id] = calls;
    if (const auto from = std::ranges::find(functions, caller, &Counted::name); from != functions.end()) {
      profile.edges.push_back({static_cast<FunctionId>(from - functions.begin()), id, calls});
    }
  }
  return profile;
}

/// One run of gcov for a function `f`. Graphs of one `shape` are the same.
inline Profile source_lines(std::uint64_t shape, std::vector<Block> blocks,
                            std::vector<std::int64_t> branches, std::int64_t iterations = 1000) {
  Profile profile{.tool = "gcov", .format = "gcov"};
  profile.add_metric({.name = "work", .unit = "count"});
  profile.add_run();
  profile.add_function({.symbol = profile.strings.intern("f")});
  profile.runs[0].calls[0] = 1;
  for (const auto [count, weight] : blocks) {
    profile.runs[0].self[0][0] += static_cast<double>(count * weight);
  }
  profile.flow_graphs = {{.shape = shape,
                          .block_count = static_cast<std::uint32_t>(blocks.size()),
                          .branch_count = static_cast<std::uint32_t>(branches.size()),
                          .iterations = iterations}};
  profile.blocks = std::move(blocks);
  profile.branches = std::move(branches);
  return profile;
}

struct Runs {
  double cpu = 1;
  double elapsed = 1;
  double mebibytes = 10;
  std::uint64_t output = 1;
  std::size_t count = 9;
  double jitter = 0.004;  ///< How far the runs stray, as a fraction.
  std::string machine = "a CPU";
};

inline void add_usage(Evidence& evidence, const Runs& runs, bool is_candidate) {
  constexpr std::array strays{0.0, 1.0, -1.0, 0.5, -0.5};
  evidence.provenance.cpu = runs.machine;
  for (std::size_t run = 0; run < runs.count; ++run) {
    const double factor = 1 + runs.jitter * strays.at(run * (is_candidate ? 2 : 1) % strays.size());
    evidence.usage.push_back({.cpu_seconds = runs.cpu * factor,
                              .peak_bytes = runs.mebibytes * (1 << 20),
                              .elapsed_seconds = runs.elapsed * factor,
                              .output_digest = runs.output});
  }
}

inline Workload workload(Profile base, Profile candidate) {
  Workload both;
  both.base.profiles.push_back(std::move(base));
  both.candidate.profiles.push_back(std::move(candidate));
  return both;
}

inline Workload timed(Workload both, const Runs& base, const Runs& candidate, bool interleaved = true) {
  add_usage(both.base, base, false);
  add_usage(both.candidate, candidate, true);
  both.base.provenance.pairing = both.candidate.provenance.pairing = interleaved ? 1 : 0;
  return both;
}

/// Such as "fail: fail parse, fail Ir": the verdict, then each decision's status, subject and reason.
inline std::string summary(const Judgement& judgement) {
  constexpr std::array verdicts{"pass", "inconclusive", "fail"};
  constexpr std::array statuses{"fail", "inconclusive", "warn", "accepted", "improved"};
  constexpr std::array reasons{"",        " (waits)",  " (faster)", " (measured)",  " (reformatted)",
                               " (thin)", " (broken)", " (lost)",   " (cut short)", " (other program)"};
  const WorkloadJudgement& judged = judgement.workloads.front();
  std::vector<std::string> parts;
  parts.reserve(judged.decisions.size());
  for (const Decision& decision : judged.decisions) {
    std::string_view subject = decision.figure ? std::string_view(decision.figure->event) : "data";
    if (decision.function != no_pair) {
      subject = judged.profiles[*decision.profile]->comparison().symbol(decision.function);
    }
    parts.push_back(fmt::format("{} {}{}", statuses.at(static_cast<std::size_t>(decision.status)), subject,
                                reasons.at(static_cast<std::size_t>(decision.reason))));
  }
  return verdicts.at(static_cast<std::size_t>(judgement.verdict)) +
         (parts.empty() ? "" : ": " + join(parts, ", "));
}

inline std::string judged(Workload both, std::string_view rules = "", JudgeOptions options = {}) {
  const Policy policy = parse_policy(fmt::format("version: 1\n{}", rules), "rules.yml");
  options.today = "2027-01-01";
  return summary(judge(normalised({&both, 1}), policy, options));
}

}  // namespace profgate::made_up
