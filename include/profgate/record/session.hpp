// Measures one command, or the two sides of a comparison, always with the same tools.
#pragma once

#include <functional>
#include <random>
#include <vector>

#include "profgate/record/recorder.hpp"

namespace profgate {

/// Each round runs every side once, in random order.
class Session {
 public:
  /// The subjects name the same tool.
  Session(RunContext& context, std::vector<Subject> subjects);

  /// A round for time, memory and instrumentation.
  void time_round();
  /// Call after the first timed round. Unless the programs are instrumented, chooses callgrind or perf and
  /// takes a first round under it. `auto` passes over callgrind if a run needs more than a limit above 0.
  void choose_profiler(double count_limit_seconds);
  /// Another round under the chosen profiler, if there is one.
  void profile_round();
  /// A round under perf beside the chosen tools, if `auto` allows it and it works.
  void extra_sample_round();

  /// Tool::callgrind, Tool::perf, or Tool::automatic for none.
  [[nodiscard]] Tool profiler() const { return profiler_; }
  /// Whether more rounds can bring more samples of functions.
  [[nodiscard]] bool can_sample() const;
  [[nodiscard]] std::vector<Recorder>& sides() { return sides_; }
  [[nodiscard]] std::size_t timed_rounds() const { return sides_.front().evidence().usage.size(); }

 private:
  void each_side(std::string_view activity, const std::function<void(Recorder&)>& run);
  void round_under(Tool profiler, double count_limit_seconds = 0);
  /// Empty if it worked; else why not, with the tool's data dropped.
  std::string try_round_under(Tool profiler, double count_limit_seconds = 0);
  void require_same_instrumentation() const;

  RunContext* context_;
  std::vector<Recorder> sides_;
  Tool asked_;
  Tool profiler_ = Tool::automatic;
  bool perf_usable_;
  std::mt19937 random_{std::random_device{}()};
};

}  // namespace profgate
