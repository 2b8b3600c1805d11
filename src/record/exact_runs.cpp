// The Recorder's runs under the built-in counter and under callgrind.
#include <fmt/core.h>
#include <sys/inotify.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "profgate/counter/counter.hpp"
#include "profgate/readers/load.hpp"
#include "profgate/record/recorder.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/text.hpp"
#include "record/file_watch.hpp"
#include "record/processes.hpp"
#include "record/profiler_settings.hpp"
#include "record/side_effects.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;

/// After an exec, callgrind numbers its dumps from 1 again, and would overwrite those of the program before.
/// So each numbered dump, such as callgrind.4721.1, gets a name of its own as soon as it is written.
void rename_dumps(const std::stop_token& stop, record::FileWatch watch) {
  for (std::size_t count = 0; !stop.stop_requested();) {
    for (const fs::path& file : watch.take(20)) {
      if (std::error_code gone; file.stem().has_extension()) {
        fs::rename(file, file.parent_path() / fmt::format("part{:06}", ++count), gone);
      }
    }
  }
}

std::vector<counter::ImageCounts> chosen_images(std::vector<counter::ImageCounts> images,
                                                std::span<const std::string> only) {
  std::vector<record::ProcessCode> processes;
  for (const counter::ImageCounts& image : images) {
    record::ProcessCode& code = processes.emplace_back(record::ProcessCode{image.executable});
    for (const counter::CodeObject& object : image.objects) {
      code.insert(object.path);
    }
    code.erase("");
  }
  const auto chosen = record::choose_processes(processes, only);
  std::vector<counter::ImageCounts> kept;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (chosen[i]) {
      kept.push_back(std::move(images[i]));
    }
  }
  return kept;
}

}  // namespace

void Recorder::require_no_side_effects() const {
  record::run_without_side_effects(prepare_run_in(own_folder("exact")), context_->scratch.path());
}

Evidence Recorder::exact_run(Tool tool, Launcher& launcher, double callgrind_limit_seconds) {
  return tool == Tool::count ? count_run() : callgrind_run(launcher, callgrind_limit_seconds);
}

void Recorder::add_exact_run(Tool tool, Evidence run) {
  if (KnownRuns* known = known_runs()) {
    known->exact[tool].push_back(copy_evidence(run));
  }
  add_profiler_run(std::move(run));
  explain_varying_counts(*std::ranges::find(evidence_.profiles, name_of(tool), &Profile::tool));
}

bool Recorder::recall_exact_run(Tool tool) {
  KnownRuns* known = known_runs();
  if (known == nullptr || known->exact[tool].size() <= runs_of(tool)) {
    return false;
  }
  add_profiler_run(copy_evidence(known->exact[tool][runs_of(tool)]));
  return true;
}

void Recorder::explain_varying_counts(const Profile& profile) {
  const double first = sum(profile.runs.front().self.front());
  const double last = sum(profile.runs.back().self.front());
  if (randomised_ && std::abs(last - first) > constants::repeat_tolerance * first) {
    warn(
        "The counts differ from run to run, perhaps because this system refuses to turn address "
        "randomisation "
        "off. In Docker, `--security-opt seccomp=unconfined` allows it.");
  }
}

Evidence Recorder::count_run() {
  ProcessRequest request = prepare_run_in(own_folder("exact"));
  // `auto` has other tools to turn to, so it does not wait for a program that hangs when counted.
  record::limit_counting(request,
                         subject_.tool == Tool::automatic ? record::counting_timeout(native_seconds_) : 0);
  counter::CountedRun run = counter::run_counted(std::move(request));
  record::require_counted(run, subject_.label);
  randomised_ = run.randomised;
  const auto images = chosen_images(std::move(run.images), subject_.process.only);
  if (images.empty()) {
    throw Error(fmt::format("when counted, no process of {} ran {}", subject_.label, as_code(subject_.only)),
                "use --tool callgrind or --tool perf");
  }
  Evidence evidence;
  Profile& profile = evidence.profiles.emplace_back(profile_maker_.make(images));
  if (writes_profiles_) {
    counter::drop_instrumentation(profile);
  }
  return evidence;
}

Evidence Recorder::callgrind_run(Launcher& launcher, double limit_seconds) const {
  const fs::path folder = own_folder("callgrind");
  fs::remove_all(folder);
  fs::create_directory(folder);
  // A dump clears the counts, so a child does not repeat them and an exec does not lose them.
  std::vector<std::string> valgrind = record::callgrind_words(
      folder, {"--dump-before=fork", "--dump-before=vfork", "--dump-before=posix_spawn@*",
               "--dump-before=posix_spawnp@*", "--dump-before=posix_spawn", "--dump-before=posix_spawnp",
               "--dump-before=execve", "--dump-before=fexecve"});
  ProcessRequest request = prepare_run_in(own_folder("exact"), std::move(valgrind));
  request.environment.emplace_back(record::no_symbol_downloads);
  const bool limited = record::limit_counting(request, limit_seconds);
  record::FileWatch dumps;
  dumps.add(folder, IN_CLOSE_WRITE);
  std::jthread renamer(rename_dumps, std::move(dumps));
  const ProcessResult result = launcher.run(request);
  renamer = {};
  if (limited && result.status.ending == ProcessResult::Ending::timed_out) {
    throw Error("callgrind would not fit the budget");
  }
  record::require_success_under_callgrind(result, subject_.label);
  record::keep_chosen_dumps(folder, subject_.process.only);
  return load_evidence(folder, {.one_run = true, .programs_are_current = true});
}

}  // namespace profgate
