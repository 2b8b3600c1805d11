// Google Benchmark calls the virtual Benchmark::Run(State&) for each run, in each of its threads, and the
// virtual ReportRuns after a benchmark's last run. It reads a CPU clock wherever its timer starts or stops.
#include <algorithm>

#include "preload/agent.hpp"
#include "preload/loaded_code.hpp"
#include "preload/real_clock.hpp"

namespace profgate::preload {
namespace {

/// How benchmark::State begins. Inline code in every benchmark depends on it, and it is the same since 1.5.
struct State {
  std::int64_t iterations_left;
  std::int64_t batch_leftover;
  std::int64_t max_iterations;
  bool started;
};

FixedList<std::uintptr_t, board_capacity> run_functions;
FixedList<std::uintptr_t, 64> report_functions;
FixedList<Range, 64> timer_code;  ///< A benchmark's own reading of a CPU clock comes from elsewhere.
bool has_steered_runs = false;

// Guarded by BoardLock.
bool is_reported = true;
std::uint64_t current_number = 0;
unsigned current_run = 0;
unsigned threads_in_run = 0;

struct RunningThread {
  bool is_in_run;
  Entry* measured;
  Stopwatch stopwatch;
  std::int64_t process_cpu_at_start;
};

thread_local RunningThread running;

/// Null unless this is the run to measure. A barrier lets no thread leave a run before all have entered it.
Entry* enter_run() {
  const BoardLock lock;
  if (threads_in_run++ == 0) {
    current_run = is_reported ? 0 : current_run + 1;
    current_number = is_reported ? board().head.used++ : current_number;
    is_reported = false;
  }
  Entry& entry = entry_at(current_number);
  return entry.wanted && current_run == (entry.warms_up ? 1 : 0) ? &entry : nullptr;
}

void leave_run(bool was_measured) {
  const BoardLock lock;
  if (--threads_in_run == 0 && was_measured) {
    dump_counts(current_number);
  }
}

void steer_run(void* benchmark, State& state) {
  auto* const run = replaced_by(steer_run, benchmark);
  if (running.is_in_run || state.iterations_left != 0 || state.max_iterations <= 0 || state.started) {
    run(benchmark, state);
    return;
  }
  Entry* const entry = enter_run();
  if (entry == nullptr || entry->asked_iterations != 0) {
    state.max_iterations = entry ? static_cast<std::int64_t>(entry->asked_iterations) : 1;
  }
  running = {.is_in_run = true, .measured = entry, .stopwatch = {}, .process_cpu_at_start = 0};
  run(benchmark, state);
  running.stopwatch.finish();
  running = {};
  const std::int64_t done =
      state.started ? state.max_iterations - state.iterations_left + state.batch_leftover : 0;
  if (entry != nullptr) {
    add(entry->iterations, done);
  }
  if (done >= state.max_iterations) {  // Else the library has an error to report.
    state = {0, 0, pretended_iterations, true};
  }
  leave_run(entry != nullptr);
}

void note_report(void* reporter, const void* runs) {
  is_reported = true;  // No run is under way.
  replaced_by(note_report, reporter)(reporter, runs);
}

bool mentions_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return mentions(name, part); });
}

void note_function(const Symbol& symbol) {
  const std::string_view name = symbol.name;
  if (!mentions(name, "9benchmark")) {
    return;
  }
  const bool is_own = name.starts_with("_ZN9benchmark");
  if (name.ends_with("3RunERN9benchmark5StateE") ||
      (is_own && mentions(name, "3RunE") &&
       mentions_any(name, {"FunctionBenchmark", "LambdaBenchmark", "7Fixture"}))) {
    run_functions.push_back(symbol.memory.start);
  } else if (mentions(name, "10ReportRunsERK")) {
    report_functions.push_back(symbol.memory.start);
  } else if (is_own && symbol.is_stripped && mentions(name, "5State11PauseTiming")) {
    for (const auto& segment : std::span(symbol.object->dlpi_phdr, symbol.object->dlpi_phnum)) {
      timer_code.push_back(memory_of(*symbol.object, segment));
    }
  } else if (is_own &&
             mentions_any(name, {"CPUUsageEv", "TimingEv", "KeepRunningEv", "11ThreadTimer", "SkipWith"})) {
    timer_code.push_back(symbol.memory);
  }
}

void steer_table(const Symbol& symbol) {
  const auto is_in = [](auto& list, std::uintptr_t word) {
    return std::ranges::count(list.items(), word) > 0;
  };
  for (std::uintptr_t& slot :
       symbol.name.starts_with("_ZTV") ? symbol.memory.words() : std::span<std::uintptr_t>()) {
    if (is_in(run_functions, slot)) {
      has_steered_runs |= replace_virtual(symbol, slot, reinterpret_cast<std::uintptr_t>(steer_run));
    } else if (is_in(report_functions, slot)) {
      replace_virtual(symbol, slot, reinterpret_cast<std::uintptr_t>(note_report));
    }
  }
}

[[gnu::noinline]] int read_timer(clockid_t clock, timespec* time, std::uintptr_t caller) {
  if (std::ranges::none_of(timer_code.items(), [&](const Range& code) { return code.holds(caller); })) {
    return real_clock_gettime(clock, time);
  }
  Entry& entry = *running.measured;
  const bool stops = running.stopwatch.is_running();
  if (stops) {
    running.stopwatch.stop(entry);
  }
  const int result = real_clock_gettime(clock, time);
  if (stops) {
    add(entry.process_cpu,
        clock == CLOCK_PROCESS_CPUTIME_ID ? nanoseconds_of(*time) - running.process_cpu_at_start : 0);
  } else {
    running.process_cpu_at_start = nanoseconds_of(*time);
    running.stopwatch.start(entry);
  }
  return result;
}

}  // namespace

bool attach_google_benchmark() {
  for_each_symbol(note_function);
  if (!run_functions.items().empty()) {
    for_each_symbol(steer_table);
  }
  return has_steered_runs;
}

}  // namespace profgate::preload

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock, timespec* time) noexcept {
  using namespace profgate::preload;
  if ((clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID) &&
      running.measured != nullptr) {
    return read_timer(clock, time, reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)));
  }
  return real_clock_gettime(clock, time);
}
