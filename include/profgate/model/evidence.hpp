// Everything known about one workload on one side of a comparison.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profgate/model/profile.hpp"

namespace profgate {

/// What one run cost the machine, child processes included.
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
  /// Equal, and not 0, on two sides whose runs were made in pairs, so that the machine's drift hit both
  /// alike.
  std::uint64_t pairing = 0;
};

struct Evidence {
  std::string source;               ///< The path that the user gave.
  std::vector<Profile> profiles;    ///< At most one for each tool.
  std::vector<ProcessUsage> usage;  ///< One for each recorded run.
  Provenance provenance;
  std::vector<std::string> warnings;  ///< Those that belong to no one profile.
};

}  // namespace profgate
