#include "profgate/record/recorder.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "profgate/harness/program.hpp"
#include "profgate/match/normalise.hpp"
#include "profgate/model/combine.hpp"
#include "profgate/stats/constants.hpp"
#include "profgate/util/exec_trace.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/shell_word.hpp"
#include "profgate/util/text.hpp"
#include "profgate/util/timer.hpp"
#include "record/build_facts.hpp"
#include "record/collect.hpp"
#include "record/instrumentation.hpp"
#include "record/profiler_settings.hpp"

namespace profgate {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 6> tool_names{"auto", "count", "gprof", "gcov", "callgrind", "perf"};

bool has_profile(const Evidence& evidence, Tool tool) {
  return std::ranges::count(evidence.profiles, name_of(tool), &Profile::tool) > 0;
}

}  // namespace

std::string_view name_of(Tool tool) { return tool_names.at(static_cast<std::size_t>(tool)); }

Tool parse_tool(std::string_view name) {
  const auto* const found = std::ranges::find(tool_names, name);
  if (found == tool_names.end()) {
    throw Error("unknown tool " + excerpt(name), "choose auto, count, gprof, gcov, callgrind or perf");
  }
  return static_cast<Tool>(found - tool_names.begin());
}

Recorder::Recorder(RunContext& context, Subject subject)
    : context_(&context), subject_(std::move(subject)), output_(context.scratch.path() / "run") {
  const std::string& folder = subject_.process.folder;
  if (!folder.empty() && !fs::is_directory(folder)) {
    throw Error(fmt::format("the folder of {} does not exist: {}", subject_.label, folder));
  }
  evidence_.source = subject_.source;
  evidence_.provenance = subject_.provenance;
  scratch_ = Descriptor(::open(context.scratch.path().c_str(), O_PATH | O_CLOEXEC));
  if (!subject_.only.empty()) {
    traced_ = true;
    subject_.process.only = {subject_.only, find_program(subject_.only, folder)};
    std::erase(subject_.process.only, "");
  }
}

std::size_t Recorder::runs_of(Tool tool) const {
  const auto found = std::ranges::find(evidence_.profiles, name_of(tool), &Profile::tool);
  return found == evidence_.profiles.end() ? 0 : found->runs.size();
}

void Recorder::forget(Tool tool) {
  std::erase_if(evidence_.profiles, [&](const Profile& profile) { return profile.tool == name_of(tool); });
}

void Recorder::warn(std::string warning) { add_once(evidence_.warnings, std::move(warning)); }

fs::path Recorder::own_folder(std::string_view purpose) const {
  fs::path folder =
      context_->scratch.path() / fmt::format("{}-{:016x}", purpose, stable_hash(subject_.label));
  fs::create_directory(folder);
  return folder;
}

/// Instrumentation is redirected whichever tool is in use, to keep the build tree clean.
ProcessRequest Recorder::prepare_run_in(const fs::path& output, std::vector<std::string> profiler) const {
  fs::remove_all(output);
  for (const char* name : {"gcov", "gmon"}) {
    fs::create_directories(output / name);
  }
  ProcessRequest request = subject_.process;
  request.words.insert(request.words.begin(), std::move_iterator(profiler.begin()),
                       std::move_iterator(profiler.end()));
  // GCC replaces "%p" with the process id, and has no way to write a percent sign.
  fs::path gcov =
      contains(output.native(), "%")
          ? fs::path(fmt::format("/proc/{}/fd/{}", ::getpid(), scratch_.get())) / output.filename()
          : output;
  gcov /= subject_.only.empty() ? "gcov" : "gcov/%p";
  request.environment.insert(request.environment.end(),
                             {"GCOV_PREFIX=" + gcov.native(), "GCOV_PREFIX_STRIP",
                              "GMON_OUT_PREFIX=" + (output / "gmon/gmon").native()});
  return request;
}

ProcessUsage Recorder::run_natively() {
  ProcessRequest request = prepare_run();
  request.exec_trace = traced_ ? output_ / "trace" : "";
  request.measured = true;
  const Timer timer;
  const ProcessResult result = context_->launcher.run(request);
  native_seconds_ = timer.seconds();
  if (!result.succeeded()) {
    std::ranges::transform(request.words, request.words.begin(), shell_word);
    throw CommandFailed(fmt::format("{} ({})", subject_.label, join(request.words, " ")), result);
  }
  if (result.status.left_running) {
    warn("The command left processes running, which were ended; any profile of theirs is lost.");
  }
  if (fs::space(output_).available == 0) {
    throw Error(fmt::format("there is no space left for profiles in {}", output_.native()),
                "make room there, or set TMPDIR to another folder");
  }
  outlived_ = outlived_ || result.status.outlived;
  programs_.insert(result.programs.begin(), result.programs.end());
  threaded_programs_.insert(result.threaded_programs.begin(), result.threaded_programs.end());
  if (subject_.only.empty()) {
    programs_.insert(find_program(request.words.front(), request.folder));
  }
  programs_.erase(executable_of(::getpid()));  // The tracer.
  const ElapsedParts& elapsed = result.status.elapsed;
  ProcessUsage usage{.cpu_seconds = result.status.cpu_seconds,
                     .peak_bytes = result.status.peak_bytes,
                     .elapsed_seconds = elapsed.blocked_seconds + elapsed.cpu_seconds / elapsed.parallelism,
                     .output_digest = result.status.output_digest};
  if (!subject_.only.empty()) {
    restrict_to_program(usage, elapsed);
  }
  return usage;
}

/// Also removes the gcov and gprof data of the other processes.
void Recorder::restrict_to_program(ProcessUsage& usage, const ElapsedParts& elapsed) {
  const auto trace = read_exec_trace(output_ / "trace");
  if (trace.empty()) {
    throw Error("--only needs ptrace, which is forbidden here",
                "allow ptrace (in Docker, --cap-add=SYS_PTRACE), or leave out --only");
  }
  std::vector<std::string> others;
  bool ran = false;
  usage.cpu_seconds = usage.peak_bytes = 0;
  for (const TracedProgram& program : trace) {
    if (is_one_of(program.executable, subject_.process.only)) {
      ran = true;
      programs_.insert(program.executable);
      usage.cpu_seconds += program.cpu_seconds;
      usage.peak_bytes = std::max(usage.peak_bytes, program.peak_bytes);
    } else {
      add_once(others, as_code(base_name(program.executable)));
    }
  }
  if (!ran) {
    throw Error(fmt::format("no process of {} ran {}", subject_.label, as_code(subject_.only)),
                "give --only the name or the path of an executable, not of a script; it ran " +
                    join(first_items(others, 10), ", "));
  }
  usage.elapsed_seconds = elapsed.blocked_seconds + usage.cpu_seconds / elapsed.parallelism;
  record::remove_other_data(output_, trace, subject_.process.only);
}

/// Whether the last run wrote data of that kind, and it is wanted. The first run settles what `auto` means.
bool Recorder::collects(Tool tool) const {
  const bool wanted = subject_.tool == tool ||
                      (subject_.tool == Tool::automatic && (evidence_.usage.empty() || runs_of(tool) > 0));
  return wanted && !record::files_under(output_ / (tool == Tool::gcov ? "gcov" : "gmon")).empty();
}

/// False if only a trace can tell which programs wrote the files.
bool Recorder::read_direct_gmon(Evidence& run) {
  const bool can_trace = !traced_ && subject_.executables.empty();
  if (!traced_ && record::files_under(output_ / "gmon").size() > 1) {
    return false;
  }
  try {
    add_runs(run, record::collect_gmon(output_ / "gmon", output_ / "trace", subject_, code_files_));
    return true;
  } catch (const Error& error) {
    if (can_trace) {
      return false;
    }
    throw Error(fmt::format("cannot read the gprof data of {}: {}", subject_.label, error.what()),
                "name each program that was built with -pg with --exe");
  }
}

void Recorder::require_profiles(const Evidence& run) const {
  for (const Tool tool : {Tool::gcov, Tool::gprof}) {
    if ((subject_.tool == tool || runs_of(tool) > 0) && !has_profile(run, tool)) {
      throw Error(fmt::format("{} wrote no {} profile in run {}", subject_.label, name_of(tool),
                              evidence_.usage.size() + 1),
                  fmt::format("compile and link with {}, let the program return from main or call exit(), "
                              "and let {} reach it",
                              tool == Tool::gcov ? "--coverage" : "-pg",
                              tool == Tool::gcov ? "GCOV_PREFIX" : "GMON_OUT_PREFIX"));
    }
  }
}

/// Traces one more run, if that is the only way to tell whether a fork or an exec spoiled the counts.
void Recorder::check_processes(Evidence& run) {
  bool has_trace = traced_;
  for (Profile& profile : run.profiles) {
    if (!record::may_lose_track(profile, programs_)) {
      continue;
    }
    if (!std::exchange(has_trace, true)) {
      ProcessRequest request = prepare_run();
      request.exec_trace = output_ / "trace";
      std::ignore = context_->launcher.run(request);  // A leak checker fails it, but only at the end.
    }
    if (const auto defect = record::process_defect(profile, read_exec_trace(output_ / "trace"))) {
      profile.defects.push_back(*defect);
    }
  }
}

void Recorder::time_run() {
  ProcessUsage usage = run_natively();
  Evidence run;
  writes_profiles_ = writes_profiles_ || !record::files_under(output_ / "gcov").empty() ||
                     !record::files_under(output_ / "gmon").empty();
  // Tracing is a last resort: it upsets debuggers, leak checkers and setuid programs.
  while (collects(Tool::gprof) && !read_direct_gmon(run)) {
    traced_ = true;
    usage = run_natively();
  }
  if (collects(Tool::gcov)) {
    add_runs(run, record::collect_gcov(output_ / "gcov", subject_, code_files_));
  }
  require_profiles(run);
  if (evidence_.usage.empty()) {
    check_processes(run);
    for (Profile& profile : run.profiles) {
      record::add_build_facts(profile, programs_,
                              find_program(subject_.process.words.front(), subject_.process.folder));
    }
  }
  run.usage = {usage};
  run.provenance = evidence_.provenance;
  for (const Profile& profile : run.profiles) {  // The measured code's compiler, rather than a wrapper's.
    run.provenance.compiler = profile.compiler.empty() ? run.provenance.compiler : profile.compiler;
  }
  add_run(std::move(run));
  for (Profile& profile : evidence_.profiles) {
    const bool may_race = profile.tool == name_of(Tool::gcov) && profile.defects.empty();
    if (const auto defect = may_race ? record::race_defect(profile, threaded_programs_) : std::nullopt) {
      profile.defects.push_back(*defect);
    }
  }
}

void Recorder::add_run(Evidence run) {
  if (subject_.normalise_runs) {
    std::ranges::for_each(run.profiles, normalise);
  }
  add_runs(evidence_, std::move(run));
}

void Recorder::note_code(const Profile& profile) {
  std::set<StringId> objects;
  std::set<StringId> files;
  for (const Function& function : profile.functions) {
    if (objects.insert(function.object).second && profile.strings.text(function.object).starts_with('/')) {
      code_files_.emplace(profile.strings.text(function.object));
    }
    if (files.insert(function.file).second) {
      noted_sources_.emplace(profile.strings.text(function.file));
    }
  }
}

std::set<std::string> Recorder::source_files() const {
  std::set<std::string> sources = noted_sources_;
  for (const Profile& profile : evidence_.profiles) {
    for (FunctionId id = 0; id < profile.functions.size(); ++id) {
      sources.emplace(profile.file(id));
    }
  }
  return sources;
}

KnownRuns* Recorder::known_runs() const {
  return subject_.memory == nullptr ? nullptr : &(*subject_.memory)[subject_.provenance.workload];
}

bool Recorder::loops_for_set_time() {
  KnownRuns* known = known_runs();
  if (known != nullptr && !known->loops_for_set_time) {
    known->loops_for_set_time = works_less_by_fast_clock();
  }
  return known != nullptr ? *known->loops_for_set_time : works_less_by_fast_clock();
}

bool Recorder::works_less_by_fast_clock() const {
  const double cpu_seconds = evidence_.usage.front().cpu_seconds;
  if (cpu_seconds < constants::least_timed_loop_seconds ||
      std::ranges::none_of(programs_, harness::uses_clock)) {
    return false;
  }
  // Spinning threads or a cold cache also make one run far shorter than another, but not time after time.
  double least_native = cpu_seconds;
  double most_fast = 0;
  for (std::size_t round = 0; round < constants::timed_loop_rounds; ++round) {
    ProcessRequest request = harness::with_fast_clock(prepare_run(), context_->scratch.path());
    // It may wait for a moment that only its own clock has reached.
    request.timeout_seconds = 3 * native_seconds_ + 2;
    const ProcessResult fast = context_->launcher.run(request);
    most_fast = std::max(most_fast, fast.status.cpu_seconds);
    if (!fast.succeeded() || most_fast >= constants::timed_loop_share * least_native) {
      return false;
    }
    least_native = std::min(least_native, context_->launcher.run(prepare_run()).status.cpu_seconds);
  }
  return most_fast < constants::timed_loop_share * least_native;
}

void Recorder::add_profiler_run(Evidence run) {
  const Profile& profile = run.profiles.front();
  if (!profile.compiler.empty() && !is_instrumented()) {
    evidence_.provenance.compiler = profile.compiler;
  }
  note_code(profile);
  add_run(std::move(run));
}

}  // namespace profgate
