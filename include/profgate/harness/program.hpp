// A command that holds benchmarks: lists them, and runs those that are asked for. docs/benchmarks.md says
// how.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/counter/counter.hpp"
#include "profgate/model/profile.hpp"
#include "profgate/util/process.hpp"

namespace profgate::harness {

struct Benchmark {
  std::string name;             ///< As its harness prints it. It need not be unique.
  std::string group;            ///< Catch2's test case, which tells equal names apart.
  bool own_iterations = false;  ///< The user chose how many it makes.
};

struct Order {
  std::size_t benchmark;     ///< An index into Program::benchmarks().
  std::uint64_t iterations;  ///< For each thread; ignored if it has its own.
};

/// The timed part of one run of a benchmark. Figures are sums over its threads.
struct Timing {
  std::uint64_t iterations = 0;  ///< 0 if the benchmark chose to skip itself.
  double cpu_seconds = 0;
  double elapsed_seconds = 0;  ///< Without the time that other programs kept it off a processor.
  double paused_seconds = 0;
  std::optional<double> manual_seconds;  ///< What it reported itself, if it is to be judged by that.
  bool pauses = false;
  std::size_t parts = 0;   ///< The counter's regions that it made, one for each thread.
  std::size_t number = 0;  ///< Its place in the run, which also labels callgrind's dump of it.
};

/// Runs a request, natively or under a profiler.
using Runner = std::function<ProcessResult(ProcessRequest)>;

struct Framework;

struct Command {
  std::string label;  ///< Names it in messages.
  ProcessRequest process;
  std::filesystem::path scratch;
};

/// Every method throws CommandFailed if the command fails, or a benchmark reports an error.
class Program {
 public:
  /// Nothing unless the command runs a benchmark framework, as its own program or under a wrapper such as
  /// taskset. A Catch2 program that runs only tests is none.
  [[nodiscard]] static std::optional<Program> find(Command command, const Runner& runner);

  /// "Google Benchmark", "Catch2" or "regions.h".
  [[nodiscard]] std::string_view framework() const;
  /// Whether the program without its benchmarks is still a fair workload.
  [[nodiscard]] bool only_marks_regions() const;
  [[nodiscard]] const std::string& executable() const { return executable_; }
  /// Those that the user's arguments select, in the order in which they run.
  [[nodiscard]] const std::vector<Benchmark>& benchmarks() const { return benchmarks_; }
  /// Empty, or why iterations cannot be set and the timed part cannot be counted. Known after a first run.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }
  /// How many orders one run should take.
  [[nodiscard]] std::size_t batch_size(bool counted) const;

  /// Runs the command once. The orders' benchmarks either all have their own iterations, or none has.
  [[nodiscard]] std::vector<Timing> run(std::span<const Order> orders, bool counted, const Runner& runner);

 private:
  const Framework* framework_ = nullptr;
  Command command_;
  std::string executable_;
  std::vector<Benchmark> benchmarks_;
  std::string obstacle_;
};

/// The framework that is built into an executable, as Program::framework() names it; empty if there is none.
[[nodiscard]] std::string_view framework_in(const std::string& executable);

inline constexpr std::string_view google_benchmark_name = "Google Benchmark";
inline constexpr std::string_view regions_name = "regions.h";

/// What makes the counter give each thread's timed part as a region.
[[nodiscard]] counter::CountOptions marking_options();

/// For the profile of one timed part: takes out the harness's own work, and the callers that only led there.
/// Returns the benchmark's own function, or no_function.
FunctionId keep_timed_part(Profile& profile);

/// The same request, for which time passes many times faster.
[[nodiscard]] ProcessRequest with_fast_clock(ProcessRequest request, const std::filesystem::path& scratch);
/// Whether that could make any difference to the executable.
[[nodiscard]] bool uses_clock(const std::string& executable);

}  // namespace profgate::harness
