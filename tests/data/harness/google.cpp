// Each environment variable changes one thing, so that one build serves as both sides.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

static long setting(const char* name, long otherwise = 0) {
  return getenv(name) ? atol(getenv(name)) : otherwise;
}
static const long work = setting("WORK", 1000), untimed = setting("UNTIMED", 1000), rare = setting("RARE", 1),
                  nap = setting("NAP"), manual = setting("MANUAL", 1), broken = setting("BROKEN");

extern "C" [[gnu::noinline]] void churn(long n) {
  for (long i = 0; i < n; ++i) benchmark::DoNotOptimize(i);
}
extern "C" [[gnu::noinline]] void prepare(long n) {
  for (long i = n; i > 0; --i) benchmark::DoNotOptimize(i);
}

static void Plain(benchmark::State& state) {
  prepare(untimed * 100);
  for (auto _ : state) churn(work * state.range(0));
}
BENCHMARK(Plain)->Arg(1)->Arg(2);

template <class A, class B>
static void Pausing(benchmark::State& state) {
  while (state.KeepRunning()) {
    state.PauseTiming();
    prepare(untimed);
    state.ResumeTiming();
    churn(work);
  }
}
BENCHMARK_TEMPLATE(Pausing, int, char*);

struct Table : benchmark::Fixture {
  void SetUp(const benchmark::State&) override { prepare(untimed); }
};
BENCHMARK_F(Table, Lookup)(benchmark::State& state) {
  for (auto _ : state) {
    static const int first_use = (prepare(untimed * 1000), 0);
    churn(work + first_use);
  }
}

static void Threads(benchmark::State& state) {
  for (auto _ : state) churn(work);
}
BENCHMARK(Threads)->Threads(2);
BENCHMARK(Threads)->Name("Fixed")->Iterations(7);
BENCHMARK(Threads)->Name("Repeated")->Repetitions(3)->MinTime(100)->ReportAggregatesOnly();

static void Rare(benchmark::State& state) {
  long done = 0;
  for (auto _ : state) churn(++done % 256 == 0 ? 10000 * rare : 100);
}
BENCHMARK(Rare);

static void Waiting(benchmark::State& state) {
  for (auto _ : state) usleep(1000 + nap);
}
BENCHMARK(Waiting)->UseRealTime();

static void Manual(benchmark::State& state) {
  for (auto _ : state) {
    prepare(untimed);
    state.SetIterationTime(0.25 * manual);
  }
}
BENCHMARK(Manual)->UseManualTime();

int main(int argc, char** argv) {
  printf("process %d\n", getpid());
  if (getenv("ADDED")) {
    benchmark::RegisterBenchmark("Added", [](benchmark::State& state) {
      if (broken == 1) state.SkipWithError("no input");
      if (broken == 2) abort();
      for (auto _ : state) churn(10);
    });
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
