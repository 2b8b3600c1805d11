#include "profgate/record/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "profgate/counter/counter.hpp"
#include "profgate/util/interrupt.hpp"
#include "profgate/util/text.hpp"
#include "record/overlap.hpp"
#include "record/profiler_settings.hpp"

namespace profgate {
namespace {

/// callgrind is seldom faster than this, so a longer program is not worth a try.
constexpr double least_valgrind_slowdown = 10;

bool is_profiler(Tool tool) { return tool == Tool::count || tool == Tool::callgrind || tool == Tool::perf; }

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
  if (is_profiler(asked_)) {
    record::require_installed(asked_);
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

bool Session::sides_can_overlap() {
  if (!sides_can_overlap_) {
    sides_can_overlap_ =
        record::gain_by_overlap(sides_[0].evidence().usage.front(), sides_[1].evidence().usage.front()) &&
        record::succeeds_on_both_sides([&](std::size_t side) { sides_[side].require_no_side_effects(); });
  }
  return *sides_can_overlap_;
}

void Session::exact_round(Tool profiler, std::string_view activity) {
  const std::size_t round = sides_.front().runs_of(profiler);
  const auto is_due = [&](const Recorder& side) { return side.runs_of(profiler) == round; };
  std::ranges::for_each(sides_, [&](Recorder& side) { side.recall_exact_run(profiler); });
  if (std::ranges::count_if(sides_, is_due) == 2 && sides_can_overlap()) {
    context_->progress(fmt::format("{}: both commands", activity));
    std::array<Evidence, 2> runs;
    sides_can_overlap_ = record::succeeds_on_both_sides([&](std::size_t side) {
      runs.at(side) = sides_[side].exact_run(profiler, context_->launcher_of(side), callgrind_limit_seconds_);
    });
    if (*sides_can_overlap_) {
      sides_[0].add_exact_run(profiler, std::move(runs[0]));
      sides_[1].add_exact_run(profiler, std::move(runs[1]));
      return;
    }
  }
  each_side(activity, [&](Recorder& side) {
    if (is_due(side)) {
      side.add_exact_run(profiler, side.exact_run(profiler, context_->launcher, callgrind_limit_seconds_));
    }
  });
}

void Session::round_under(Tool profiler) {
  record::require_installed(profiler);
  const auto activity = fmt::format("{} run {}", name_of(profiler), sides_.front().runs_of(profiler) + 1);
  const auto overruns = [&](const Recorder& side) {
    return side.evidence().usage.front().cpu_seconds * least_valgrind_slowdown > callgrind_limit_seconds_;
  };
  if (profiler == Tool::callgrind && callgrind_limit_seconds_ > 0 && std::ranges::any_of(sides_, overruns)) {
    throw Error("callgrind would not fit the budget");
  }
  if (profiler == Tool::perf) {
    each_side(activity, &Recorder::sample_run);
  } else {
    exact_round(profiler, activity);
  }
}

std::string Session::try_round_under(Tool profiler) {
  try {
    round_under(profiler);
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

void Session::fall_back(const std::string& no_count) {
  const std::string no_callgrind = try_round_under(Tool::callgrind);
  if (no_callgrind.empty()) {
    profiler_ = Tool::callgrind;
    callgrind_limit_seconds_ = 0;  // Having fitted once, it is not given up later.
    if (counter::available()) {
      sides_.back().warn(
          fmt::format("Instructions were counted by callgrind, which is slower: {}.", no_count));
    }
    return;
  }
  const std::string no_perf = try_round_under(Tool::perf);
  profiler_ = no_perf.empty() ? Tool::perf : Tool::automatic;
  sides_.back().warn(
      no_perf.empty()
          ? fmt::format("Functions were sampled by perf, not counted exactly: {}; {}.", no_count,
                        no_callgrind)
          : fmt::format(
                "Only CPU time and peak memory were recorded ({}; {}; {}). To see functions, build with "
                "`--coverage` or `-pg`, or use valgrind or perf.",
                no_count, no_callgrind, no_perf));
}

void Session::choose_profiler(double callgrind_limit_seconds) {
  if (is_profiler(asked_)) {
    profiler_ = asked_;
  } else if (asked_ == Tool::automatic && !sides_.front().is_instrumented()) {
    profiler_ = Tool::count;
    callgrind_limit_seconds_ = callgrind_limit_seconds;
  }
  profile_round();
}

void Session::profile_round() {
  if (profiler_ == Tool::count && asked_ == Tool::automatic) {
    if (const std::string no_count = try_round_under(Tool::count); !no_count.empty()) {
      fall_back(no_count);
    }
  } else if (profiler_ != Tool::automatic) {
    round_under(profiler_);
  }
}

bool Session::extra_count_round() {
  counter_usable_ = counter_usable_ && asked_ == Tool::automatic && sides_.front().is_instrumented() &&
                    try_round_under(Tool::count).empty();
  return counter_usable_;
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
