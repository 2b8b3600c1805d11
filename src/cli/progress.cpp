#include "cli/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cli/console.hpp"
#include "profgate/util/interrupt.hpp"
#include "profgate/util/log_text.hpp"
#include "profgate/util/timer.hpp"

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
    return log_line(fmt::format("[{}s] {}", static_cast<long>(timer_.seconds()), activity_));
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
  Timer timer_;
  std::mutex mutex_;
  std::string activity_;
  std::jthread logger_;
};

bool piped_input_is_waiting() {
  int waiting = 0;
  return ::lseek(STDIN_FILENO, 0, SEEK_CUR) < 0 && ::isatty(STDIN_FILENO) == 0 &&
         ::ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}

}  // namespace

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
