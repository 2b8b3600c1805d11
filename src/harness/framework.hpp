// What profgate needs to know of a benchmark framework. program.cpp has the table of them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "preload/board.hpp"
#include "profgate/harness/program.hpp"

namespace profgate::harness {

struct RunRequest {
  const Command& command;
  std::span<const Benchmark> benchmarks;
  std::span<const Order> orders;
  bool counted;
  const Runner& runner;
  std::string& obstacle;  ///< As Program::obstacle().
};

struct Framework {
  std::string_view name;
  /// An executable that holds any of these texts holds the framework.
  std::vector<std::string_view> signs;
  /// Nothing if the command turns out to be no run of benchmarks.
  std::optional<std::vector<Benchmark>> (*list)(const Command&, const Runner&);
  std::vector<Timing> (*run)(const RunRequest&);
  std::size_t timed_at_once;
  std::size_t counted_at_once;
};

[[nodiscard]] Framework google_benchmark_framework();
[[nodiscard]] Framework catch2_framework();
[[nodiscard]] Framework regions_framework();

/// One run of a command with the agent in it.
struct AgentRun {
  ProcessResult process;
  bool attached = false;
  std::vector<preload::Entry> entries;

  /// The entry must be sound, or the timed part's end was not seen: see is_sound().
  [[nodiscard]] Timing timing_of(std::size_t number) const;
};

[[nodiscard]] inline bool is_sound(const preload::Entry& entry) {
  return entry.starts > 0 && entry.starts == entry.stops;
}

/// `plan` holds the first entries of the board.
[[nodiscard]] AgentRun run_with_agent(const Command& command, preload::Framework framework,
                                      std::span<const preload::Entry> plan, const Runner& runner);

/// The command with more arguments, and without the options named in `dropped`, given as "--name=value" or
/// alone. An option whose name ends in a space also takes the next word with it.
[[nodiscard]] Command with_arguments(Command command, const std::vector<std::string>& added,
                                     const std::vector<std::string_view>& dropped = {});

/// A file for the framework's own report, which does not exist yet.
[[nodiscard]] std::string report_path(const Command& command);

}  // namespace profgate::harness
