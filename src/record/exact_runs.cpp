// The Recorder's runs under the built-in counter and under callgrind.
#include <fmt/core.h>
#include <sys/inotify.h>

#include <csignal>
#include <thread>

#include "profgate/counter/counter.hpp"
#include "profgate/readers/load.hpp"
#include "profgate/record/recorder.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/text.hpp"
#include "record/file_watch.hpp"
#include "record/processes.hpp"
#include "record/profiler_settings.hpp"
#include "record/side_effects.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;

/// --timeout is meant for the command as it is, and counting can slow it this much.
constexpr double worst_counting_slowdown = 100;

double counting_timeout(double native_seconds) {
  return native_seconds > 0 ? native_seconds * worst_counting_slowdown + record::profiler_start_seconds : 0;
}

/// Gives the request the earlier of its two limits, where 0 is none. True if that is `limit_seconds`.
bool limit_counting(ProcessRequest& request, double limit_seconds) {
  const double timeout = counting_timeout(request.timeout_seconds);
  const bool limited = limit_seconds > 0 && (timeout == 0 || limit_seconds < timeout);
  request.timeout_seconds = limited ? limit_seconds : timeout;
  return limited;
}

/// valgrind expands "%" in file names.
std::string with_percents_doubled(std::string_view path) {
  std::string text;
  for (const char c : path) {
    text.append(c == '%' ? 2 : 1, c);
  }
  return text;
}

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

/// For the ways in which valgrind fails on a program that is sound.
std::string_view valgrind_cure(const ProcessResult& result) {
  if (contains(result.log, "corrupted debuginfo")) {
    return "this valgrind cannot read the program's DWARF 5; build with -gdwarf-4, or use --tool perf";
  }
  if (result.status.code == SIGILL || result.status.code == 128 + SIGILL) {
    return "valgrind lacks an instruction that the program uses; build without -march=native and the like, "
           "or "
           "use --tool perf";
  }
  return "";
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

bool Recorder::can_run_beside_others() const {
  return !writes_profiles_ && record::is_free_of_side_effects(request_under());
}

Evidence Recorder::count_run() {
  ProcessRequest request = writes_profiles_ ? prepare_run() : request_under();
  // `auto` has other tools to turn to, so it does not wait for a program that hangs when counted.
  limit_counting(request, subject_.tool == Tool::automatic ? counting_timeout(native_seconds_) : 0);
  counter::CountedRun run = counter::run_counted(std::move(request));
  constexpr std::string_view cure = "use --tool callgrind or --tool perf";
  if (!run.unsupported.empty()) {
    throw Error(fmt::format("the counter cannot run {}: {}", subject_.label, run.unsupported), cure);
  }
  if (!run.process.succeeded()) {
    throw CommandFailed(fmt::format("when counted, {} {}, though it succeeds natively", subject_.label,
                                    run.process.describe_ending()),
                        cure, run.process.log);
  }
  const auto images = chosen_images(std::move(run.images), subject_.process.only);
  if (images.empty()) {
    throw Error(fmt::format("when counted, no process of {} ran {}", subject_.label, as_code(subject_.only)),
                cure);
  }
  Evidence evidence;
  Profile& profile = evidence.profiles.emplace_back(profile_maker_.make(images));
  if (writes_profiles_) {
    counter::drop_instrumentation(profile);
  }
  return evidence;
}

Evidence Recorder::callgrind_run(Launcher& launcher, double limit_seconds) const {
  const fs::path folder =
      context_->scratch.path() / fmt::format("callgrind-{:x}", stable_hash(subject_.label));
  fs::remove_all(folder);
  fs::create_directory(folder);
  // Options from the user's own files and variables could turn counting off, or send the data elsewhere.
  std::vector<std::string> valgrind(
      {"valgrind", "--command-line-only=yes", "--tool=callgrind", "--quiet", "--trace-children=yes",
       "--vgdb=no", "--demangle=no", "--dump-instr=yes",
       // A dump clears the counts, so a child does not repeat them and an exec does not lose them.
       "--dump-before=fork", "--dump-before=vfork", "--dump-before=posix_spawn@*",
       "--dump-before=posix_spawnp@*", "--dump-before=posix_spawn", "--dump-before=posix_spawnp",
       "--dump-before=execve", "--dump-before=fexecve",
       "--callgrind-out-file=" + with_percents_doubled(folder.native()) + "/callgrind.%p", "--"});
  ProcessRequest request =
      writes_profiles_ ? prepare_run(std::move(valgrind)) : request_under(std::move(valgrind));
  request.environment.emplace_back(record::no_symbol_downloads);
  const bool limited = limit_counting(request, limit_seconds);
  record::FileWatch dumps;
  dumps.add(folder, IN_CLOSE_WRITE);
  std::jthread renamer(rename_dumps, std::move(dumps));
  const ProcessResult result = launcher.run(request);
  renamer = {};
  if (limited && result.status.ending == ProcessResult::Ending::timed_out) {
    throw Error("callgrind would not fit the budget");
  }
  if (!result.succeeded()) {
    const CommandFailed failure(fmt::format("under callgrind, {}", subject_.label), result);
    const auto cure = valgrind_cure(result);
    throw CommandFailed(failure.what(), cure.empty() ? failure.cure() : cure, result.log);
  }
  record::keep_chosen_dumps(folder, subject_.process.only);
  return load_evidence(folder, {.one_run = true, .programs_are_current = true});
}

}  // namespace profgate
