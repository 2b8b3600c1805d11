// For Catch2 2 and 3. Each environment variable changes one thing, so that one build serves as both sides.
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#define CATCH_CONFIG_DISABLE_MATCHERS
#include <catch2/catch.hpp>
#endif

#include <cstdlib>

static long setting(const char* name, long otherwise = 0) {
  return getenv(name) ? atol(getenv(name)) : otherwise;
}
static const long work = setting("WORK", 1000), untimed = setting("UNTIMED", 1000);

extern "C" [[gnu::noinline]] void churn(long n) {
  for (long i = 0; i < n; ++i) asm volatile("" : : "r"(i));
}
extern "C" [[gnu::noinline]] void prepare(long n) {
  for (long i = n; i > 0; --i) asm volatile("" : : "r"(i));
}

TEST_CASE("Parsing", "[speed]") {
  prepare(untimed);
  BENCHMARK("small") { churn(work); };
  BENCHMARK_ADVANCED("with set-up")(Catch::Benchmark::Chronometer meter) {
    prepare(untimed * meter.runs());
    meter.measure([] { churn(work); });
  };
}

TEST_CASE("Printing", "[speed]") {
  BENCHMARK("small") { churn(500); };
}

TEST_CASE("Correctness", "[plain]") { REQUIRE(setting("BROKEN") == 0); }
