// The Recorder's runs under perf.
#include <fmt/core.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>

#include "profgate/readers/load.hpp"
#include "profgate/record/recorder.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"
#include "record/processes.hpp"
#include "record/profiler_settings.hpp"

namespace profgate {
namespace {

/// Each sample takes over 2 KB, so long runs get fewer. A prime rate seldom keeps step with a loop.
int sampling_rate(const ProcessUsage& usage) {
  if (usage.cpu_seconds < 10) {
    return 1999;
  }
  return usage.cpu_seconds < 100 ? 199 : 19;
}

/// perf keeps a process's mappings across an exec. Where the old program had a library at a lower address
/// than the new one, it then cannot unwind through that library, which happens at random in about half of the
/// runs. So each exec in the recording is rewritten as the birth of a process with that id, and with no
/// mappings.
void forget_mappings_at_exec(const std::string& recording) {
  struct Birth {
    perf_event_header header;
    std::uint32_t process;
    std::uint32_t parent;  ///< An exec has the thread here, and then at least 8 bytes of name.
    std::uint32_t thread;
    std::uint32_t parent_thread;
  };
  std::fstream file(recording, std::ios::in | std::ios::out | std::ios::binary);
  constexpr std::streamoff place_of_data = 40;
  std::array<std::int64_t, 2> start_and_size{};
  file.seekg(place_of_data).read(reinterpret_cast<char*>(start_and_size.data()), sizeof start_and_size);
  const auto [start, size] = start_and_size;
  Birth record{};
  for (std::int64_t at = start; at < start + size; at += record.header.size) {
    if (!file.seekg(at).read(reinterpret_cast<char*>(&record), sizeof record) || record.header.size == 0) {
      return;
    }
    if (record.header.type == PERF_RECORD_COMM && (record.header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
      record = {.header = {.type = PERF_RECORD_FORK,
                           .misc = PERF_RECORD_MISC_FORK_EXEC,
                           .size = record.header.size},
                .process = record.process,
                .thread = record.process};
      file.seekp(at).write(reinterpret_cast<const char*>(&record), sizeof record);
    }
  }
}

}  // namespace

ProcessResult Recorder::run_under_perf() {
  const std::string data = output_ / "perf.data";
  // Unwinding a copy of the stack needs no frame pointers, so a library's time finds its caller in any build.
  ProcessRequest request = prepare_run({"perf", "record", "--quiet", "--no-buildid", "--no-buildid-cache",
                                        "--no-bpf-event", "--event=cpu-clock", "--call-graph=dwarf,2048",
                                        fmt::format("--freq={}", sampling_rate(evidence_.usage.front())),
                                        "--output=" + data, "--"});
  if (outlived_) {
    // perf stops with its first process. So that one waits for a lock, which all the others inherit.
    request.words.insert(
        request.words.end() - std::ssize(subject_.process.words),
        {"/bin/sh", "-c", R"((flock 9; exec "$@") 9>"$0"; status=$?; flock -w 2 "$0" true; exit $status)",
         output_ / "lock"});
  }
  request.timeout_seconds += request.timeout_seconds > 0 ? record::profiler_start_seconds : 0;
  if (const ProcessResult result = context_->launcher.run(request); !result.succeeded()) {
    throw CommandFailed(fmt::format("under perf, {}", subject_.label), result);
  }
  forget_mappings_at_exec(data);
  ProcessResult script =
      run_process({.words = {"perf", "script", "--no-demangle", "--no-inline", "--show-task-events",
                             "--show-mmap-events", "--fields=+pid", "--input=" + data},
                   .environment = {record::no_symbol_downloads},
                   .capture = true});
  if (!script.succeeded()) {
    throw CommandFailed("perf script", script);
  }
  return script;
}

void Recorder::sample_run() {
  ProcessResult script = run_under_perf();
  // "Processed 915 events and lost 2 chunks!": on a busy machine, perf can fall behind the program.
  for (int retries = 2; contains(script.log, " lost "); --retries) {
    if (retries == 0) {
      warn("perf lost samples even when repeated, so its times are too low; the machine is too busy.");
      break;
    }
    script = run_under_perf();
  }
  if (const auto samples = record::chosen_samples(script.output, subject_.process.only);
      !trim(samples).empty()) {
    write_file(output_ / "perf.txt", samples);
    add_profiler_run(load_evidence(output_ / "perf.txt", {.programs_are_current = true}));
  } else if (runs_of(Tool::perf) > 0) {
    std::ranges::find(evidence_.profiles, name_of(Tool::perf), &Profile::tool)->add_run();
  } else {
    throw Error(fmt::format("perf took no sample of {}", subject_.label),
                "give it more work, or use --tool count");
  }
}

}  // namespace profgate
