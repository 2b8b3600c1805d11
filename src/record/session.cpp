#include "profgate/record/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "profgate/util/interrupt.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// callgrind is seldom faster than this, so a longer program is not worth a try.
constexpr double least_valgrind_slowdown = 10;

void require_installed(Tool profiler) {
  const std::string program = profiler == Tool::callgrind ? "valgrind" : "perf";
  if (find_program(program).empty()) {
    throw Error(program + " is not installed",
                fmt::format("on Debian, install the package {}", program == "perf" ? "linux-perf" : program));
  }
}

/// The names by which a command may print where it is.
std::vector<std::string> own_paths_of(const ProcessRequest& process) {
  std::vector<std::string> paths;
  std::error_code missing;
  paths.push_back(std::filesystem::canonical(process.folder.empty() ? "." : process.folder, missing));
  paths.push_back(capture_output({"git", "rev-parse", "--show-toplevel"}, process.folder).value_or(""));
  if (const std::string& name = process.words.front(); contains(name, "/")) {
    const std::filesystem::path program = find_program(name, process.folder);
    paths.insert(paths.end(), {name, program, program.parent_path()});
  }
  return paths;
}

}  // namespace

Session::Session(RunContext& context, std::vector<Subject> subjects)
    : context_(&context),
      asked_(subjects.front().tool),
      perf_usable_(asked_ == Tool::automatic && !find_program("perf").empty()) {
  if (asked_ == Tool::callgrind || asked_ == Tool::perf) {
    require_installed(asked_);
  }
  // Every side leaves out the same paths, since both may print one that lies in the other's folder.
  std::vector<std::string> paths{context.scratch.path()};
  for (const Subject& subject : subjects) {
    std::ranges::move(own_paths_of(subject.process), std::back_inserter(paths));
  }
  for (Subject& subject : subjects) {
    subject.process.own_paths = paths;
    sides_.emplace_back(context, std::move(subject));
  }
}

void Session::each_side(std::string_view activity, const std::function<void(Recorder&)>& run) {
  std::vector<std::size_t> order(sides_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random_);
  for (const std::size_t side : order) {
    context_->progress(fmt::format("{}: {}", activity, sides_[side].subject().label));
    run(sides_[side]);
  }
}

void Session::time_round() {
  each_side(fmt::format("run {}", timed_rounds() + 1), &Recorder::time_run);
  require_same_instrumentation();
}

/// Instrumentation costs time, so not even the totals of such sides could be compared.
void Session::require_same_instrumentation() const {
  for (const Tool tool : {Tool::gcov, Tool::gprof}) {
    const auto [least, most] =
        std::ranges::minmax_element(sides_, {}, [&](const Recorder& side) { return side.runs_of(tool); });
    if (least->runs_of(tool) == 0 && most->runs_of(tool) > 0) {
      throw Error(
          fmt::format("{} wrote a {} profile, and {} did not", most->subject().label, name_of(tool),
                      least->subject().label),
          "build both sides afresh (as by `make -B`) with the same flags, and let both exit normally");
    }
  }
}

void Session::round_under(Tool profiler, double count_limit_seconds) {
  require_installed(profiler);
  const auto activity = fmt::format("{} run {}", name_of(profiler), sides_.front().runs_of(profiler) + 1);
  if (profiler == Tool::perf) {
    each_side(activity, &Recorder::sample_run);
    return;
  }
  each_side(activity, [&](Recorder& side) {
    const double expected = side.evidence().usage.front().cpu_seconds * least_valgrind_slowdown;
    if ((count_limit_seconds > 0 && expected > count_limit_seconds) || !side.count_run(count_limit_seconds)) {
      throw Error("callgrind would not fit the budget");
    }
  });
}

std::string Session::try_round_under(Tool profiler, double count_limit_seconds) {
  try {
    round_under(profiler, count_limit_seconds);
    return {};
  } catch (const Error& error) {
    throw_if_interrupted();
    for (Recorder& side : sides_) {
      side.forget(profiler);
    }
    perf_usable_ = perf_usable_ && profiler != Tool::perf;
    return *error.cure() == 0 || profiler != Tool::callgrind
               ? error.what()
               : fmt::format("{} ({})", error.what(), error.cure());
  }
}

void Session::choose_profiler(double count_limit_seconds) {
  if (asked_ == Tool::callgrind || asked_ == Tool::perf) {
    profiler_ = asked_;
    profile_round();
  }
  if (asked_ != Tool::automatic || sides_.front().is_instrumented()) {
    return;
  }
  const std::string no_callgrind = try_round_under(Tool::callgrind, count_limit_seconds);
  if (no_callgrind.empty()) {
    profiler_ = Tool::callgrind;
    return;
  }
  const std::string no_perf = try_round_under(Tool::perf);
  profiler_ = no_perf.empty() ? Tool::perf : Tool::automatic;
  sides_.back().warn(
      no_perf.empty()
          ? fmt::format("Functions were sampled by perf, not counted exactly: {}.", no_callgrind)
          : fmt::format("Only CPU time and peak memory were recorded ({}; {}). To see functions, build with "
                        "`--coverage` or `-pg`, or use valgrind or perf.",
                        no_callgrind, no_perf));
}

void Session::profile_round() {
  if (profiler_ != Tool::automatic) {
    round_under(profiler_);
  }
}

void Session::extra_sample_round() {
  if (profiler_ == Tool::perf || (perf_usable_ && sides_.front().runs_of(Tool::perf) > 0)) {
    round_under(Tool::perf);
  } else if (perf_usable_) {
    try_round_under(Tool::perf);
  }
}

bool Session::can_sample() const {
  return perf_usable_ || profiler_ == Tool::perf || sides_.front().runs_of(Tool::gprof) > 0;
}

}  // namespace profgate
