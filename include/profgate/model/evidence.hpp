// Everything known about one workload on one side of a comparison.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profgate/model/profile.hpp"
#include "profgate/model/shard.hpp"

namespace profgate {

/// What one run cost the machine, child processes included. For a benchmark, the seconds are those of one
/// iteration of its timed part, and peak_bytes is 0.
struct ProcessUsage {
  double cpu_seconds = 0;
  double peak_bytes = 0;
  /// From start to end, less the time that other programs kept it off a processor. 0 if not recorded.
  double elapsed_seconds = 0;
  /// A hash of what it printed, without timings and its own folder. 0 if not recorded.
  std::uint64_t output_digest = 0;
};

/// Where a recording came from. Empty text means unknown.
struct Provenance {
  std::string workload;
  std::string commit;
  std::string compiler;
  std::string cpu;
  std::vector<std::string> command;
  /// The folder that held the source, so that reports can give paths relative to it.
  std::string source_root;
  std::int64_t recorded_at = 0;  ///< Seconds since 1970; 0 if unknown.
  /// profgate ran the command itself, so no data of an earlier run can have leaked in.
  bool recorded = false;
  bool uncommitted = false;  ///< Tracked files differed from `commit`.
  /// Equal, and not 0, on two sides whose runs were made in pairs, so that the machine's drift hit both
  /// alike.
  std::uint64_t pairing = 0;

  /// What named it, such as "Google Benchmark" or "ctest"; empty for a whole program.
  std::string harness;
  /// Not 0 for a benchmark, whose figures are all for one iteration: how many iterations were timed in a run.
  std::uint64_t iterations = 0;
  // A benchmark's or test's own code, as far as it is known, to tell whether a change edits it.
  std::string own_function;  ///< Its symbol, as in the profiles.
  std::string own_file;
  std::uint32_t own_line = 0;  ///< Where it starts.
  Shard shard;
};

struct Evidence {
  std::string source;               ///< The path that the user gave.
  std::vector<Profile> profiles;    ///< At most one for each tool.
  std::vector<ProcessUsage> usage;  ///< One for each recorded run.
  Provenance provenance;
  std::vector<std::string> warnings;  ///< Those that belong to no one profile.

  /// As for the baseline of a new workload, and the candidate of a removed one.
  [[nodiscard]] bool empty() const { return profiles.empty() && usage.empty(); }
};

}  // namespace profgate
