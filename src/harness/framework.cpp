#include "harness/framework.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <utility>

#include "harness/preloaded.hpp"
#include "profgate/util/error.hpp"

namespace profgate::harness {
namespace {

namespace fs = std::filesystem;

double seconds_of(std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

}  // namespace

Timing AgentRun::timing_of(std::size_t number) const {
  const preload::Entry& entry = entries.at(number);
  // Each thread that reads the whole process's clock sees the time of all.
  const double cpu = entry.process_cpu > 0 ? seconds_of(entry.process_cpu) / static_cast<double>(entry.parts)
                                           : seconds_of(entry.cpu);
  return {.iterations = entry.iterations,
          .cpu_seconds = cpu,
          .elapsed_seconds = seconds_of(entry.cpu + entry.blocked),
          .paused_seconds = seconds_of(entry.paused),
          .pauses = entry.starts > entry.parts,
          .parts = entry.parts,
          .number = number};
}

AgentRun run_with_agent(const Command& command, preload::Framework framework,
                        std::span<const preload::Entry> plan, const Runner& runner) {
  const fs::path path = command.scratch / "board";
  preload::BoardHead head{.framework = framework,
                          .used = framework == preload::Framework::regions ? plan.size() : 0};
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary | std::ios::trunc);
  file.write(reinterpret_cast<const char*>(&head), sizeof head).seekp(offsetof(preload::Board, entries));
  if (!file.write(reinterpret_cast<const char*>(plan.data()), std::ssize(std::as_bytes(plan))).flush()) {
    throw error_from_errno("cannot write " + path.native(),
                           "make room there, or set TMPDIR to another folder");
  }
  fs::resize_file(path, sizeof(preload::Board));

  ProcessRequest request = command.process;
  preload_agent(request, command.scratch);
  request.environment.push_back(fmt::format("{}={}", preload::board_variable, path.native()));
  AgentRun run{.process = runner(std::move(request))};

  file.seekg(0).read(reinterpret_cast<char*>(&head), sizeof head).seekg(offsetof(preload::Board, entries));
  if (head.used > preload::board_capacity) {
    throw Error(fmt::format("{} has more than {} benchmarks", command.label, preload::board_capacity),
                "select some of them with its own filter");
  }
  run.attached = head.attached;
  run.entries.resize(head.used);
  file.read(reinterpret_cast<char*>(run.entries.data()), std::ssize(std::as_bytes(std::span(run.entries))));
  return run;
}

Command with_arguments(Command command, const std::vector<std::string>& added,
                       const std::vector<std::string_view>& dropped) {
  std::vector<std::string>& words = command.process.words;
  const std::vector<std::string> given = std::exchange(words, {});
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::string name = given[i].substr(0, given[i].find('='));
    const bool has_value = std::ranges::count(dropped, name + ' ') > 0;
    if (!has_value && std::ranges::count(dropped, name) == 0) {
      words.push_back(given[i]);
    }
    i += has_value && name == given[i] ? 1 : 0;
  }
  words.insert(words.end(), added.begin(), added.end());
  return command;
}

std::string report_path(const Command& command) {
  const fs::path path = command.scratch / "benchmark-report";
  fs::remove(path);
  return path;
}

}  // namespace profgate::harness
