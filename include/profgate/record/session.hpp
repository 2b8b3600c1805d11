// Measures one command, or the two sides of a comparison, always with the same tools.
#pragma once

#include <functional>
#include <optional>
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
  /// Call after the first timed round. Unless the programs are instrumented, chooses the counter, else
  /// callgrind, else perf, and takes a first round under it. `auto` passes over callgrind if a run needs more
  /// than a limit above 0.
  void choose_profiler(double callgrind_limit_seconds);
  /// Another round under the chosen profiler, if there is one. If the counter fails in it, `auto` drops its
  /// data and chooses the next tool.
  void profile_round();
  /// A round under the counter beside gcov or gprof, with the instrumentation's own work left out. False,
  /// with all of the counter's data dropped, if that fails, or if the tool is not `auto` or the build is
  /// plain.
  bool extra_count_round();
  /// A round under perf beside the chosen tools, if `auto` allows it and it works.
  void extra_sample_round();

  /// Tool::count, Tool::callgrind, Tool::perf, or Tool::automatic for none.
  [[nodiscard]] Tool profiler() const { return profiler_; }
  /// Whether that is the counter or callgrind.
  [[nodiscard]] bool counts_instructions() const {
    return profiler_ == Tool::count || profiler_ == Tool::callgrind;
  }
  /// Whether more rounds can bring more samples of functions.
  [[nodiscard]] bool can_sample() const;
  [[nodiscard]] std::vector<Recorder>& sides() { return sides_; }
  [[nodiscard]] std::size_t timed_rounds() const { return sides_.front().evidence().usage.size(); }

 private:
  void each_side(std::string_view activity, const std::function<void(Recorder&)>& run);
  [[nodiscard]] bool sides_can_overlap();
  void exact_round(Tool profiler, std::string_view activity);
  void round_under(Tool profiler);
  /// Empty if it worked; else why not, with the tool's data dropped.
  std::string try_round_under(Tool profiler);
  void fall_back(const std::string& no_count);
  void require_same_instrumentation() const;

  RunContext* context_;
  std::vector<Recorder> sides_;
  Tool asked_;
  Tool profiler_ = Tool::automatic;
  bool perf_usable_;
  bool counter_usable_ = true;
  double callgrind_limit_seconds_ = 0;
  std::optional<bool> sides_can_overlap_;
  std::mt19937 random_{std::random_device{}()};
};

}  // namespace profgate
