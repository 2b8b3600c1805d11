#include "record/benchmark_recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <tuple>
#include <utility>

#include "profgate/readers/load.hpp"
#include "profgate/util/text.hpp"
#include "profgate/util/timer.hpp"
#include "record/collect.hpp"
#include "record/profiler_settings.hpp"
#include "record/side_effects.hpp"

namespace profgate::record {
namespace {

namespace fs = std::filesystem;
using harness::Order;
using harness::Timing;

/// Each region part, as an image of its own. A fork repeats the regions that its parent had open.
std::vector<counter::ImageCounts> regions_of(std::vector<counter::ImageCounts> images, bool with_forks) {
  std::vector<counter::ImageCounts> regions;
  for (counter::ImageCounts& image : images) {
    for (counter::Part& part : std::exchange(image.parts, {})) {
      if (part.kind == counter::Part::Kind::region && (with_forks || !image.forked)) {
        regions.push_back(image);
        regions.back().parts.push_back(std::move(part));
      }
    }
  }
  return regions;
}

struct CallgrindDump {
  std::optional<std::uint64_t> label;
  bool has_costs = false;
};

// desc: Trigger: Client Request: 12
// summary: 40961
CallgrindDump dump_in(const fs::path& path) {
  constexpr std::string_view trigger = "desc: Trigger: Client Request: ";
  CallgrindDump dump;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(trigger)) {
      dump.label = parse_u64(line.substr(trigger.size()));
    } else if (line.starts_with("summary:") || line.starts_with("totals:")) {
      dump.has_costs = dump.has_costs || line.find_first_of("123456789") != std::string::npos;
    }
  }
  return dump;
}

}  // namespace

std::optional<BenchmarkRecorder> BenchmarkRecorder::find(RunContext& context, Recorder& recorder) {
  auto program = harness::Program::find(
      {recorder.subject().label, recorder.prepare_run(), recorder.own_folder("harness")},
      [&](const ProcessRequest& request) { return context.launcher.run(request); });
  if (!program) {
    return std::nullopt;
  }
  return BenchmarkRecorder(context, recorder, std::move(*program));
}

std::vector<Timing> BenchmarkRecorder::time(std::span<const Order> orders) {
  const Timer timer;
  auto timings = program_.run(orders, false, [&](const ProcessRequest& request) {
    ProcessResult result = context_->launcher.run(request);
    timed_usage_.cpu_seconds += result.status.cpu_seconds;
    timed_usage_.peak_bytes = std::max(timed_usage_.peak_bytes, result.status.peak_bytes);
    return result;
  });
  timed_usage_.elapsed_seconds += timer.seconds();
  recorder_->note_program(program_.executable());
  return timings;
}

void BenchmarkRecorder::require_no_side_effects(std::span<const Order> orders) {
  std::ignore = program_.run(orders, false, [&](ProcessRequest request) {
    return run_without_side_effects(std::move(request), context_->scratch.path());
  });
}

std::vector<Timing> BenchmarkRecorder::run_marked(std::span<const Order> orders,
                                                  const harness::Runner& runner) {
  std::vector<Timing> timings = program_.run(orders, true, runner);
  if (!program_.obstacle().empty() || std::ranges::count(timings, 0U, &Timing::iterations) > 0) {
    throw Error(
        fmt::format("when counted, {} did not run its benchmarks as before", recorder_->subject().label));
  }
  return timings;
}

std::vector<Profile> BenchmarkRecorder::run_counter(std::span<const Order> orders) {
  const Subject& subject = recorder_->subject();
  std::vector<counter::ImageCounts> regions;
  const std::vector<Timing> timings = run_marked(orders, [&](ProcessRequest request) {
    limit_counting(request,
                   subject.tool == Tool::automatic ? counting_timeout(timed_usage_.elapsed_seconds) : 0);
    counter::CountedRun run = counter::run_counted(std::move(request), harness::marking_options());
    require_counted(run, subject.label);
    if (run.randomised) {
      recorder_->note_randomised();
    }
    regions = regions_of(std::move(run.images), program_.only_marks_regions());
    return run.process;
  });
  std::size_t marked = 0;
  for (const Timing& timing : timings) {
    marked += timing.parts;
  }
  if (regions.empty() || (orders.size() > 1 && marked != regions.size())) {
    throw Error(
        fmt::format("the counter saw {} of the {} timed parts of {}", regions.size(), marked, subject.label),
        "use --tool callgrind");
  }
  std::vector<Profile> profiles;
  if (orders.size() > 1) {
    std::ignore = profile_maker_.make(regions);  // Reads the line tables once, for all.
  }
  std::span<const counter::ImageCounts> rest(regions);
  for (const Timing& timing : timings) {
    const std::size_t parts = orders.size() == 1 ? rest.size() : timing.parts;
    profiles.push_back(profile_maker_.make(rest.first(parts)));
    profiles.back().iterations = timing.iterations;
    rest = rest.subspan(parts);
  }
  return profiles;
}

std::vector<Profile> BenchmarkRecorder::run_callgrind(std::span<const Order> orders, Launcher& launcher) {
  const fs::path folder = recorder_->own_folder("callgrind");
  fs::remove_all(folder);
  fs::create_directories(folder / "all");
  const std::vector<Timing> timings = run_marked(orders, [&](ProcessRequest request) {
    const auto valgrind = callgrind_words(folder / "all", {"--collect-atstart=no"});
    request.words.insert(request.words.begin(), valgrind.begin(), valgrind.end());
    request.environment.emplace_back(no_symbol_downloads);
    limit_counting(request, 0);
    ProcessResult result = launcher.run(request);
    require_success_under_callgrind(result, recorder_->subject().label);
    return result;
  });
  for (const fs::path& file : files_under(folder / "all")) {
    const CallgrindDump dump = dump_in(file);
    if (const auto label = orders.size() == 1 ? timings.front().number : dump.label;
        label && dump.has_costs) {
      fs::create_directory(folder / std::to_string(*label));
      fs::rename(file, folder / std::to_string(*label) / file.filename());
    }
  }
  std::vector<Profile> profiles;
  for (const Timing& timing : timings) {
    const fs::path own = folder / std::to_string(timing.number);
    if (!fs::exists(own)) {
      throw Error(fmt::format("callgrind did not see the timed parts of {}", recorder_->subject().label));
    }
    profiles.push_back(
        std::move(load_evidence(own, {.one_run = true, .programs_are_current = true}).profiles.front()));
    profiles.back().iterations = timing.iterations;
  }
  return profiles;
}

std::vector<CountedBenchmark> BenchmarkRecorder::count(std::span<const Order> orders, Tool tool,
                                                       Launcher& launcher) {
  std::vector<CountedBenchmark> counted;
  for (Profile& profile : tool == Tool::count ? run_counter(orders) : run_callgrind(orders, launcher)) {
    const FunctionId own = harness::keep_timed_part(profile);
    recorder_->note_code(profile);
    counted.push_back({std::move(profile), own});
  }
  return counted;
}

}  // namespace profgate::record
