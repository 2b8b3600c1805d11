// Catch2 runs a benchmark through the virtual BenchmarkFunction::model<F>::call(Chronometer), which brings
// the number of iterations and a meter whose virtual start() and finish() enclose the timed part.
#include <cstdlib>

#include "preload/agent.hpp"
#include "preload/loaded_code.hpp"

namespace profgate::preload {
namespace {

struct Meter;
struct MeterFunctions {
  void (*start)(Meter*);
  void (*finish)(Meter*);
};

/// Catch::Benchmark::Detail::ChronometerModel<steady_clock>.
struct Meter {
  const MeterFunctions* functions;
  std::int64_t started;
  std::int64_t finished;
};

struct Chronometer {
  Meter* meter;
  int iterations;
};

Entry* metered_entry = nullptr;  ///< Null during a warm-up.
Stopwatch meter_stopwatch;
bool has_steered_calls = false;

void start_meter(Meter* /*meter*/) {
  if (metered_entry != nullptr) {
    meter_stopwatch.start(*metered_entry);
  }
}

void finish_meter(Meter* /*meter*/) {
  if (metered_entry != nullptr) {
    meter_stopwatch.stop(*metered_entry);
    metered_entry->iterations += metered_entry->asked_iterations;
  }
}

/// With one sample and no warm-up time, Catch2 calls twice: to estimate the time, and to take the sample.
void steer_call(void* function, Chronometer given) {
  static bool is_sample = true;
  is_sample = !is_sample;
  // An hour is long enough for Catch2 to ask for no further estimate.
  given.meter->started = 0;
  given.meter->finished = 3'600'000'000'000;
  if (is_sample) {
    return;
  }
  static constexpr MeterFunctions functions{start_meter, finish_meter};
  Meter meter{&functions, 0, 0};
  auto* const call = replaced_by(steer_call, function);
  const std::uint64_t number = board().head.used++;
  Entry& entry = entry_at(number);
  is_sample = true;  // No sample follows an exception.
  metered_entry = nullptr;
  call(function, {&meter, 1});
  if (entry.wanted) {
    metered_entry = &entry;
    call(function, {&meter, static_cast<int>(entry.asked_iterations)});
    meter_stopwatch.finish();
    dump_counts(number);
  }
  is_sample = false;
}

/// Catch2 spends a second or two on its clock's resolution, unless this static pointer has the result.
void skip_clock_estimate(std::uintptr_t& estimate) {
  if (estimate == 0) {
    auto* const nanoseconds = static_cast<double*>(std::calloc(32, sizeof(double)));
    nanoseconds[0] = 1;
    estimate = reinterpret_cast<std::uintptr_t>(nanoseconds);
  }
}

void steer_catch2_symbol(const Symbol& symbol) {
  const auto words = symbol.memory.words();
  if (symbol.name.starts_with("_ZTVN5Catch9Benchmark6Detail17BenchmarkFunction5modelI") && words.size() > 2) {
    has_steered_calls |= replace_virtual(symbol, words[2], reinterpret_cast<std::uintptr_t>(steer_call));
  } else if (symbol.name.starts_with("_ZZN5Catch9Benchmark6Detail19measure_environmentI") &&
             mentions(symbol.name, "E3env") && words.size() == 1) {
    skip_clock_estimate(words[0]);
  }
}

}  // namespace

bool attach_catch2() {
  for_each_symbol(steer_catch2_symbol);
  return has_steered_calls;
}

}  // namespace profgate::preload
