// Finds what there is to measure in a command: its tests, and the benchmarks of each program.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profgate/harness/ctest.hpp"
#include "profgate/record/measure.hpp"
#include "record/benchmark_session.hpp"

namespace profgate::record {

/// One command line, on each side that has it.
struct SuiteProgram {
  std::string name;
  std::vector<bool> is_on_side;
  std::vector<Subject> subjects;               ///< One for each side that has it.
  std::vector<Recorder> recorders;             ///< The same, if it has benchmarks.
  std::optional<BenchmarkSession> benchmarks;  ///< Without them, it is one workload.

  [[nodiscard]] bool is_on_every_side() const { return subjects.size() == is_on_side.size(); }
  [[nodiscard]] std::size_t workloads() { return benchmarks ? benchmarks->benchmarks().size() : 1; }
};

class Suite {
 public:
  /// Keeps only what the plan's shard holds. Sets up the tests' fixtures.
  Suite(RunContext& context, std::vector<Subject> sides, const MeasurePlan& plan);

  [[nodiscard]] std::vector<SuiteProgram>& programs() { return programs_; }
  /// With the size of the last side's whole suite.
  [[nodiscard]] const Shard& shard() const { return shard_; }
  /// Those that belong to no one workload.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// Runs the tests that clean fixtures up.
  void clean_up();

 private:
  /// False unless the commands are ctest.
  bool add_tests(const std::vector<Subject>& sides, const std::string& prefix);
  [[nodiscard]] std::vector<Subject> tests_to_measure(const Subject& ctest, std::vector<harness::Test> tests);
  void find_benchmarks(SuiteProgram& program);
  void keep_shard();

  RunContext* context_;
  Shard shard_;
  std::vector<SuiteProgram> programs_;
  std::vector<Subject> cleaners_;
  std::vector<std::string> warnings_;
};

}  // namespace profgate::record
