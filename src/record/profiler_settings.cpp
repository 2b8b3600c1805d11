#include "record/profiler_settings.hpp"

#include <fmt/core.h>

#include <csignal>

#include "profgate/util/text.hpp"

namespace profgate::record {
namespace {

/// --timeout is meant for the command as it is, and counting can slow it this much.
constexpr double worst_counting_slowdown = 100;

/// valgrind expands "%" in file names.
std::string with_percents_doubled(std::string_view path) {
  std::string text;
  for (const char c : path) {
    text.append(c == '%' ? 2 : 1, c);
  }
  return text;
}

/// For the ways in which valgrind fails on a program that is sound.
std::string_view valgrind_cure(const ProcessResult& result) {
  if (contains(result.log, "corrupted debuginfo")) {
    return "this valgrind cannot read the program's DWARF 5; build with -gdwarf-4, or use --tool perf";
  }
  if (result.status.code == SIGILL || result.status.code == 128 + SIGILL) {
    return "valgrind lacks an instruction that the program uses; build without -march=native and the like, "
           "or use --tool perf";
  }
  return "";
}

}  // namespace

void require_installed(Tool profiler) {
  if (profiler == Tool::count) {
    if (!counter::available()) {
      throw Error("the counter runs only on x86-64", "use --tool callgrind");
    }
    return;
  }
  const std::string program = profiler == Tool::callgrind ? "valgrind" : "perf";
  if (find_program(program).empty()) {
    throw Error(program + " is not installed",
                fmt::format("on Debian, install the package {}", program == "perf" ? "linux-perf" : program));
  }
}

double counting_timeout(double native_seconds) {
  return native_seconds > 0 ? native_seconds * worst_counting_slowdown + profiler_start_seconds : 0;
}

bool limit_counting(ProcessRequest& request, double limit_seconds) {
  const double timeout = counting_timeout(request.timeout_seconds);
  const bool limited = limit_seconds > 0 && (timeout == 0 || limit_seconds < timeout);
  request.timeout_seconds = limited ? limit_seconds : timeout;
  return limited;
}

std::vector<std::string> callgrind_words(const std::filesystem::path& folder,
                                         const std::vector<std::string>& options) {
  // Options from the user's own files and variables could turn counting off, or send the data elsewhere.
  std::vector<std::string> words(
      {"valgrind", "--command-line-only=yes", "--tool=callgrind", "--quiet", "--trace-children=yes",
       "--vgdb=no", "--demangle=no", "--dump-instr=yes",
       "--callgrind-out-file=" + with_percents_doubled(folder.native()) + "/callgrind.%p"});
  words.insert(words.end(), options.begin(), options.end());
  words.emplace_back("--");
  return words;
}

void require_counted(const counter::CountedRun& run, const std::string& label) {
  constexpr std::string_view cure = "use --tool callgrind or --tool perf";
  if (!run.unsupported.empty()) {
    throw Error(fmt::format("the counter cannot run {}: {}", label, run.unsupported), cure);
  }
  if (!run.process.succeeded()) {
    throw CommandFailed(
        fmt::format("when counted, {} {}, though it succeeds natively", label, run.process.describe_ending()),
        cure, run.process.log);
  }
}

void require_success_under_callgrind(const ProcessResult& result, const std::string& label) {
  if (!result.succeeded()) {
    const CommandFailed failure(fmt::format("under callgrind, {}", label), result);
    const auto cure = valgrind_cure(result);
    throw CommandFailed(failure.what(), cure.empty() ? failure.cure() : cure, result.log);
  }
}

}  // namespace profgate::record
