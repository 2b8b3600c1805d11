// The file that profgate and its agent share: what to measure in one run, and what was measured.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace profgate::preload {

/// The environment variable that holds the file's path.
inline constexpr const char* board_variable = "PROFGATE_BOARD";

/// Google Benchmark is told that every run made this many iterations: its upper limit, at which it stops
/// asking for more.
inline constexpr std::int64_t pretended_iterations = 1'000'000'000'000;

enum class Framework : std::uint32_t { google_benchmark, catch2, regions };

/// One benchmark. Figures are sums over its threads, and times are in nanoseconds.
struct Entry {
  std::array<char, 256> name;  ///< Only regions have one.

  // Set by profgate. A benchmark that is not wanted makes one iteration.
  bool wanted;
  bool warms_up;                   ///< One iteration goes first, and is not measured.
  std::uint64_t asked_iterations;  ///< 0 leaves the number to the program.

  // Set by the agent.
  std::uint64_t iterations;
  std::uint64_t cpu;
  std::uint64_t blocked;      ///< Off the processor by its own doing.
  std::uint64_t wall;         ///< Also the time spent waiting for a processor.
  std::uint64_t paused;       ///< CPU and blocked time between the timed stretches.
  std::uint64_t process_cpu;  ///< Only if the benchmark asks for the whole process's time.
  std::uint64_t starts;       ///< Of timed stretches.
  std::uint64_t stops;
  std::uint64_t parts;  ///< How often a thread called profgate_mark_begin for it.
};

struct BoardHead {
  Framework framework;
  bool attached;  ///< The agent found the framework in some process.
  bool lock;
  /// The entries so far, in the order in which the program came to them. It may exceed their capacity.
  std::uint64_t used;
};

inline constexpr std::size_t board_capacity = 16384;

struct Board {
  BoardHead head;
  std::array<Entry, board_capacity> entries;
};

}  // namespace profgate::preload
