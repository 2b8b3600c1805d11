// Wrote the JSON files beside it; see README.md.
#include <benchmark/benchmark.h>

#include <cmath>
#include <cstdlib>

static unsigned mix(long rounds) {
  unsigned value = 1;
  for (long i = 0; i < rounds; ++i) {
    value = value * 31 + 7;
    benchmark::DoNotOptimize(value);
  }
  return value;
}

static void BM_hash(benchmark::State& state) {
  const long rounds = state.range(0) * (std::getenv("SLOWER") ? 4 : 1);
  for (auto _ : state) mix(rounds);
}
BENCHMARK(BM_hash)->Arg(1000);

static void BM_scan(benchmark::State& state) {
  for (auto _ : state) mix(state.range(0));
  state.SetComplexityN(state.range(0));
  state.counters["not_a_number"] = NAN;
}
BENCHMARK(BM_scan)->Arg(2000)->Arg(4000)->Unit(benchmark::kMicrosecond)->Complexity(benchmark::oN);

static void BM_manual(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(0.002);
  if (std::getenv("BROKEN")) state.SkipWithError("cannot open the device");
}
BENCHMARK(BM_manual)->UseManualTime()->Unit(benchmark::kMillisecond);

BENCHMARK_MAIN();
