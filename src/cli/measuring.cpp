#include "cli/measuring.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <array>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cli/console.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/interrupt.hpp"
#include "profgate/util/line_cursor.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/log_text.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {
namespace {

/// On a terminal, one line that is rewritten in place and erased at the end. In a log, a line now and then.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { replace(""); }

  void show(std::string_view activity) {
    const std::scoped_lock lock(mutex_);
    activity_ = activity;
    replace(line());
    // Not before the first activity, as the Launchers fork.
    if (!on_terminal_ && !logger_.joinable()) {
      logger_ = std::jthread([this](const std::stop_token& stop) { log_until(stop); });
    }
  }

  void note(std::string_view message) {
    const std::scoped_lock lock(mutex_);
    replace("");
    print_note(message);
  }

 private:
  [[nodiscard]] std::string line() const {
    const auto waited =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_);
    return log_line(fmt::format("[{}s] {}", waited.count(), activity_));
  }

  void replace(std::string_view text) const noexcept {
    if (on_terminal_) {
      print_stderr("\r\x1b[K");
      print_stderr(text);
    }
  }

  void log_until(const std::stop_token& stop) {
    using namespace std::chrono_literals;
    std::unique_lock lock(mutex_);
    std::condition_variable_any never;
    for (auto pause = 10s; !never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
         pause = std::min(pause + 5s, 60s)) {
      print_stderr(line() + "\n");
    }
  }

  bool on_terminal_ = ::isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::string activity_;
  std::jthread logger_;
};

bool input_is_a_file() {
  struct stat status{};
  return ::fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

bool piped_input_is_waiting() {
  int waiting = 0;
  return !input_is_a_file() && ::isatty(STDIN_FILENO) == 0 &&
         ::ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}

void print_log_tail(std::string_view log) {
  constexpr std::size_t shown = 20;
  std::vector<std::string_view> lines;
  LineCursor cursor(log, "");
  for (std::string_view line; cursor.next(line);) {
    lines.push_back(line);
  }
  for (const auto line : last_items(lines, shown)) {
    print_stderr(log_line(fmt::format("  | {}", line)) + "\n");
  }
}

}  // namespace

MeasureOptions::MeasureOptions(Options& options) {
  options.value("tool", "TOOL", "auto (default), count, gprof, gcov, callgrind or perf", tool_)
      .value("timeout", "TIME", "give up if one run takes longer, such as 30s or 5m", timeout_)
      .value("only", "PROGRAM", "judge only the processes of this executable, by its name or path", only_)
      .parsed("shard", "K/N", "measure only the Kth of N parts of the benchmarks or tests",
              [this](const std::string& text) { shard_ = parse_shard(text); })
      .flag("whole", "measure the command as one workload, even if it holds benchmarks or tests", whole_);
}

MeasurePlan MeasureOptions::plan(std::string name) const { return {std::move(name), shard_, whole_}; }

Subject MeasureOptions::subject(std::string label, std::vector<std::string> words) const {
  Subject subject{.label = std::move(label), .tool = parse_tool(tool_), .only = only_};
  subject.process.words = std::move(words);
  subject.process.timeout_seconds = timeout_.empty() ? 0 : parse_duration("timeout", timeout_);
  if (input_is_a_file()) {
    subject.process.input = "/proc/self/fd/0";  // Opened anew, so that every run reads it from the start.
  }
  return subject;
}

double parse_duration(std::string_view option, std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}}};
  for (const auto& [suffix, seconds] : units) {
    const auto number = text.ends_with(suffix)
                            ? parse_double(trim(text.substr(0, text.size() - suffix.size())))
                            : std::nullopt;
    if (number && *number > 0 && *number < 1e9) {
      return *number * seconds;
    }
  }
  throw Error(fmt::format("--{} needs a time above zero, not {}", option, excerpt(text)),
              "write it as 500ms, 60s, 5m or 1h");
}

void require_writable(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code missing;
  if (fs::is_directory(path, missing)) {
    throw Error(fmt::format("cannot write {}: it is a folder", path));
  }
  fs::path nearest = fs::absolute(path);
  while (!fs::exists(nearest, missing) && nearest.has_relative_path()) {
    nearest = nearest.parent_path();
  }
  // The trailing slash makes a file that stands in place of a folder an error.
  if (::access((nearest == fs::absolute(path) ? nearest : nearest / "").c_str(), W_OK) != 0) {
    throw error_from_errno("cannot write " + path);
  }
}

void write_snapshot(const std::string& path, std::span<const Evidence> workloads) {
  if (workloads.empty()) {
    print_note(fmt::format("warning: this shard holds no workload, so {} is not written", path));
  } else if (path == "-") {
    print(encode_workloads(workloads));
  } else {
    write_file(path, encode_workloads(workloads));
  }
}

Result describe_measured(const MeasuredSides& measured, DescribeOptions options, double budget_seconds) {
  options.shard = measured.shard;
  Result result = describe(measured.judgement, options);
  if (measured.runs_at_budget) {
    result.warnings.push_back(out_of_budget_warning(budget_seconds, *measured.runs_at_budget));
  }
  return result;
}

void with_run_context(const std::function<void(RunContext&)>& work) {
  if (piped_input_is_waiting()) {
    print_note("warning: a pipe cannot be replayed, so the command gets no input; redirect a file with '<'");
  }
  defer_interrupts();
  try {
    ProgressLine line;
    RunContext context{.progress = [&](std::string_view activity) { line.show(activity); },
                       .note = [&](std::string_view message) { line.note(message); }};
    work(context);
  } catch (const CommandFailed& failure) {
    print_log_tail(failure.log());
    throw;
  }
  throw_if_interrupted();
}

}  // namespace profgate::cli
