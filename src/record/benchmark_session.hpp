// Measures the benchmarks of one command, or of the two sides of a comparison, with the same iterations.
#pragma once

#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "record/benchmark_recorder.hpp"

namespace profgate::record {

/// One benchmark, on every side.
struct MeasuredBenchmark {
  std::string name;
  /// [side]: an index into that program's benchmarks; nothing if it lacks or skips this one.
  std::vector<std::optional<std::size_t>> places;
  std::vector<Evidence> evidence;  ///< [side]
  std::uint64_t timed_iterations = 1;
  std::uint64_t counted_iterations = 0;  ///< 0 until chosen.
  bool pauses = false;
  bool reports_own_time = false;  ///< That time is not its loop's, so counts would describe something else.
  bool counted_alone = false;     ///< In a process of its own.
  std::optional<bool> sides_can_overlap;  ///< When it is counted; nothing until that has been tried.

  [[nodiscard]] bool is_on_every_side() const;
};

using BenchmarkSet = std::vector<MeasuredBenchmark*>;

/// What asks one side for the batch, with each benchmark's timed or counted iterations.
[[nodiscard]] std::vector<harness::Order> orders_for(const BenchmarkSet& batch, std::size_t side,
                                                     std::uint64_t MeasuredBenchmark::* iterations);
/// "BM_sort and 3 more"
[[nodiscard]] std::string describe_batch(const BenchmarkSet& batch);

class BenchmarkSession {
 public:
  /// At least one side has benchmarks. `prefix` goes before their names.
  BenchmarkSession(RunContext& context, std::vector<std::optional<BenchmarkRecorder>> sides,
                   const std::string& prefix);

  /// Those that are left when start() is called are measured.
  [[nodiscard]] std::vector<MeasuredBenchmark>& benchmarks() { return benchmarks_; }
  [[nodiscard]] BenchmarkSet all();

  /// Chooses the iterations and the tool, and takes a first timed and a first counted round.
  void start();
  void time_round(const BenchmarkSet& chosen);
  /// If the tool fails in it, `auto` starts afresh with the next one.
  void count_round(const BenchmarkSet& chosen);

 private:
  [[nodiscard]] std::vector<BenchmarkSet> batches_of(const BenchmarkSet& chosen, bool counted) const;
  [[nodiscard]] std::vector<std::size_t> sides_to_run(const BenchmarkSet& batch);
  /// [benchmark][side]
  [[nodiscard]] std::vector<std::vector<harness::Timing>> time_batch(const BenchmarkSet& batch);
  [[nodiscard]] bool has_own_iterations(const MeasuredBenchmark& benchmark) const;
  void take_first_times();
  void add_times(MeasuredBenchmark& benchmark, std::span<const harness::Timing> timings);
  void choose_counted_iterations(const BenchmarkSet& batch);
  [[nodiscard]] bool sides_can_overlap(const BenchmarkSet& batch);
  void count_batch(const BenchmarkSet& batch, const BenchmarkSet& kept);
  void count_with_tool(const BenchmarkSet& chosen);
  void warn(const std::string& warning);

  RunContext* context_;
  std::vector<std::optional<BenchmarkRecorder>> sides_;
  std::vector<MeasuredBenchmark> benchmarks_;
  /// Counts repeat only if the same benchmarks run before, so these stay as they are.
  std::vector<BenchmarkSet> counted_batches_;
  Tool asked_ = Tool::automatic;
  Tool tool_ = Tool::count;  ///< Tool::automatic for none.
  std::string tool_failures_;
  std::mt19937 random_{std::random_device{}()};
};

}  // namespace profgate::record
