// Times and counts the benchmarks of one command.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "profgate/harness/program.hpp"
#include "profgate/record/recorder.hpp"

namespace profgate::record {

struct CountedBenchmark {
  Profile profile;  ///< Of one run, with its iterations set.
  FunctionId own_function = no_function;
};

class BenchmarkRecorder {
 public:
  /// Nothing unless the command holds benchmarks. `recorder` learns what code they run, and must outlive
  /// this.
  [[nodiscard]] static std::optional<BenchmarkRecorder> find(RunContext& context, Recorder& recorder);

  [[nodiscard]] const harness::Program& program() const { return program_; }
  [[nodiscard]] Recorder& recorder() const { return *recorder_; }

  /// Each runs the command once, and answers each order.
  [[nodiscard]] std::vector<harness::Timing> time(std::span<const harness::Order> orders);
  /// `tool` is the counter or callgrind.
  [[nodiscard]] std::vector<CountedBenchmark> count(std::span<const harness::Order> orders, Tool tool,
                                                    Launcher& launcher);
  /// Throws CommandFailed unless count() may overlap the other side's.
  void require_no_side_effects(std::span<const harness::Order> orders);
  /// Of all timed runs together, which bounds what a counted run has to do.
  [[nodiscard]] const ProcessUsage& timed_usage() const { return timed_usage_; }

 private:
  BenchmarkRecorder(RunContext& context, Recorder& recorder, harness::Program program)
      : context_(&context), recorder_(&recorder), program_(std::move(program)) {}

  [[nodiscard]] std::vector<Profile> run_counter(std::span<const harness::Order> orders);
  [[nodiscard]] std::vector<Profile> run_callgrind(std::span<const harness::Order> orders,
                                                   Launcher& launcher);
  [[nodiscard]] std::vector<harness::Timing> run_marked(std::span<const harness::Order> orders,
                                                        const harness::Runner& runner);

  RunContext* context_;
  Recorder* recorder_;
  harness::Program program_;
  counter::ProfileMaker profile_maker_;
  ProcessUsage timed_usage_;
};

}  // namespace profgate::record
