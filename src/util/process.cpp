#include "profgate/util/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>
#include <set>
#include <span>

#include "profgate/util/descriptor.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/exec_trace.hpp"
#include "profgate/util/file_trace.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/interrupt.hpp"
#include "profgate/util/output_digest.hpp"
#include "util/exec_list.hpp"

namespace profgate {
namespace {

using Ending = ProcessResult::Ending;

constexpr std::size_t process_log_bytes = 4096;
/// How long a process gets to finish by itself, and then to obey SIGTERM.
constexpr double process_grace_seconds = 2;
/// Linux's default.
constexpr std::size_t pipe_bytes = std::size_t{1} << 16U;
/// The most that Linux allows by default, and more than a program writes while its output gathers.
constexpr int roomy_pipe_bytes = 1 << 20;
/// To wake for each small write would cost the program and profgate more than the write does.
constexpr double gathering_seconds = 0.001;

bool await(std::span<pollfd> events, double seconds) {
  const timespec timeout{.tv_nsec = static_cast<long>(std::min(seconds, 0.1) * 1e9)};
  return ::ppoll(events.data(), events.size(), &timeout, nullptr) > 0;
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw error_from_errno("cannot start a command");
    }
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }

  /// Its pages need not be full when it is.
  [[nodiscard]] bool may_be_full() const {
    int waiting = 0;
    return ::ioctl(reader.get(), FIONREAD, &waiting) == 0 && waiting > capacity / 2;
  }

  /// What is waiting. Closes the pipe at its end.
  std::string_view read(std::span<char> buffer) {
    const auto size = ::read(reader.get(), buffer.data(), buffer.size());
    if (size == 0 || (size < 0 && errno != EINTR)) {
      reader = Descriptor();
    }
    return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
  }

  Descriptor reader;
  Descriptor writer;
  int capacity = pipe_bytes;
};

/// In the forked child; returns only on failure, with errno set. Every page touched here counts towards the
/// program's peak memory, so it does little, and the same for every request.
void become_program(const ProcessRequest& request, char** words, char** variables, int output, int log,
                    int failure) {
  ::setsid();
  const int input = ::open(request.input.c_str(), O_RDONLY | O_CLOEXEC);
  if (input < 0 || ::dup2(input, STDIN_FILENO) < 0 || ::dup2(output, STDOUT_FILENO) < 0 ||
      ::dup2(log, STDERR_FILENO) < 0 || ::chdir(request.folder.empty() ? "." : request.folder.c_str()) != 0) {
    return;
  }
  if (!request.exec_trace.empty()) {
    continue_traced(request.exec_trace, failure);
  } else if (!request.file_trace.empty()) {
    continue_with_file_trace(request.file_trace, failure);
  }
  if (!request.before_exec || request.before_exec()) {
    ::execvpe(*words, words, variables);
  }
}

std::set<pid_t> own_children() {
  std::ifstream list("/proc/thread-self/children");
  return {std::istream_iterator<pid_t>(list), std::istream_iterator<pid_t>()};
}

/// A started program and its process group.
class RunningProgram {
 public:
  explicit RunningProgram(const ProcessRequest& request)
      : request_(request), digests_{OutputDigest(request.own_paths), OutputDigest(request.own_paths)} {
    // Orphans become our children, so that they can be waited for and their time counted.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::signal(SIGCHLD, SIG_DFL);
    ExecList words(request.words);
    ExecList variables(environment_for(request));
    Pipe failure;
    for (Pipe* pipe : {&output_, &log_}) {
      pipe->capacity = std::max(pipe->capacity, ::fcntl(pipe->reader.get(), F_SETPIPE_SZ, roomy_pipe_bytes));
    }
    if (request.measured) {
      queued_before_ = own_queued_seconds();
      clock_.emplace(request.only);
    }
    leader_ = ::fork();
    if (leader_ < 0) {
      throw error_from_errno("cannot start a command");
    }
    if (leader_ == 0) {
      become_program(request, words.data(), variables.data(),
                     (request.capture || request.measured ? output_ : log_).writer.get(), log_.writer.get(),
                     failure.writer.get());
      const int code = errno;
      ::_exit(::write(failure.writer.get(), &code, sizeof code) > 0 ? 127 : 126);
    }
    leader_end_ = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, leader_, 0)));
    for (Pipe* pipe : {&failure, &output_, &log_}) {
      pipe->writer = Descriptor();
    }
    if (::read(failure.reader.get(), &result_.status.code, sizeof result_.status.code) > 0) {
      result_.status.ending = Ending::not_started;
    }
  }

  ProcessResult finish(const std::function<bool()>& cancelled) {
    const auto must_stop = [&] { return interrupted() || (cancelled && cancelled()); };
    wait_until(request_.timeout_seconds, [&] { return leader_ended_ || must_stop(); });
    leader_end_ = Descriptor();
    if (clock_) {
      result_.status.elapsed = clock_->parts(result_.status.cpu_seconds);
      result_.programs.assign(clock_->programs().begin(), clock_->programs().end());
      result_.threaded_programs.assign(clock_->threaded_programs().begin(),
                                       clock_->threaded_programs().end());
      clock_.reset();
    }
    result_.status.outlived = !group_ended_;
    if (!leader_ended_) {
      result_.status.ending = Ending::timed_out;
      end_group();
      end_strays();
    } else if (!wait_until(process_grace_seconds, [&] { return group_ended_; })) {
      result_.status.left_running = true;
      end_group();
    }
    // Bounded, since a daemon that left the group may hold the pipes and go on writing.
    for (int i = 0; i < 64 && collect_output(0); ++i) {
    }
    if (request_.measured) {
      result_.status.output_digest =
          hash_combine(hash_combine(1, digests_[0].finish()), digests_[1].finish()) | 1U;
    }
    return std::move(result_);
  }

 private:
  /// False if the time ran out first; 0 seconds is no limit.
  bool wait_until(double seconds, const std::function<bool()>& done) {
    const auto start = std::chrono::steady_clock::now();
    for (reap(); !done(); reap()) {
      const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
      if (seconds > 0 && waited.count() >= seconds) {
        return false;
      }
      if (clock_) {
        watch();
      } else {
        collect_output(log_.reader ? 0.02 : 0.001);
      }
    }
    return true;
  }

  /// Waits for output, the next sample or the leader's end.
  void watch() {
    queued_before_ = own_queued_seconds();
    filled_pipe_ = false;
    collect_output(std::clamp(clock_->seconds_to_next_sample(), 0.0, leader_end_ ? 1 : 0.001));
    const double now = clock_->seconds_since_start();
    const double waited = now - std::exchange(watched_at_, now);
    clock_->leave_out(filled_pipe_ ? waited : 0);
    if (clock_->seconds_to_next_sample() <= 0) {
      sample();
    }
  }

  void sample() {
    std::vector<pid_t> roots;
    std::ranges::set_difference(own_children(), earlier_children_, std::back_inserter(roots));
    clock_->sample(roots.empty() ? std::vector{leader_} : std::move(roots));
  }

  /// False if nothing arrived in time.
  bool collect_output(double seconds) {
    std::array<pollfd, 3> events{{{.fd = output_.reader.get(), .events = POLLIN},
                                  {.fd = log_.reader.get(), .events = POLLIN},
                                  {.fd = leader_end_.get(), .events = POLLIN}}};
    if (std::exchange(lets_output_gather_, false)) {
      await(std::span(events).last(1), std::min(seconds, gathering_seconds));
      seconds = std::max(0.0, seconds - gathering_seconds);
    }
    if (!await(events, seconds)) {
      return false;
    }
    if (events.back().revents != 0) {
      leader_end_ = Descriptor();  // It would stay readable for as long as a tracer holds the leader.
    }
    std::array<char, pipe_bytes> buffer;
    for (const std::size_t stream : {0U, 1U}) {
      if (events[stream].revents == 0) {
        continue;
      }
      Pipe& pipe = stream == 0 ? output_ : log_;
      filled_pipe_ = filled_pipe_ || pipe.may_be_full();
      const auto text = pipe.read(buffer);
      lets_output_gather_ = !text.empty() && text.size() < buffer.size() && pipe.capacity >= roomy_pipe_bytes;
      if (request_.measured) {
        digests_[stream].add(text);
      }
      if (stream == 0 && request_.capture) {
        result_.output += text;
      } else {
        result_.log += text.substr(text.size() - std::min(text.size(), process_log_bytes));
        result_.log.erase(0, result_.log.size() - std::min(result_.log.size(), process_log_bytes));
      }
    }
    return true;
  }

  /// A process of the group that has ended, and is not reaped yet. 0 if all run; negative if none is left.
  [[nodiscard]] pid_t next_ended() const {
    siginfo_t ended{};
    return ::waitid(P_PGID, static_cast<id_t>(leader_), &ended, WEXITED | WNOHANG | WNOWAIT) == 0
               ? ended.si_pid
               : -1;
  }

  void reap() {
    int status = 0;
    rusage usage{};
    pid_t ended = 0;
    while ((ended = next_ended()) > 0) {
      if (ended == leader_ && clock_) {
        clock_->leave_out(own_queued_seconds() - queued_before_);
        sample();
      }
      ::wait4(ended, &status, 0, &usage);
      account_for(usage);
      if (ended == leader_ && result_.status.ending == Ending::exited) {
        result_.status.ending = WIFSIGNALED(status) ? Ending::killed : Ending::exited;
        result_.status.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
      }
      leader_ended_ = leader_ended_ || ended == leader_;
    }
    group_ended_ = ended < 0;
    if (group_ended_ && !leader_ended_) {  // It could not be started, and never had a group.
      leader_ended_ = ::waitpid(leader_, nullptr, WNOHANG) != 0;
    }
  }

  void account_for(const rusage& usage) {
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      result_.status.cpu_seconds +=
          static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    }
    result_.status.peak_bytes =
        std::max(result_.status.peak_bytes, static_cast<double>(usage.ru_maxrss) * 1024);
  }

  void end_group() {
    for (const int signal : {SIGTERM, SIGKILL}) {
      ::kill(-leader_, signal);
      if (wait_until(process_grace_seconds, [&] { return group_ended_; })) {
        return;
      }
    }
  }

  /// Descendants that left the group, as under `timeout` or `setsid`, are by now our own children.
  void end_strays() const {
    for (bool found = true; std::exchange(found, false);) {
      for (const pid_t child : own_children()) {
        if (!earlier_children_.contains(child) && ::kill(child, SIGKILL) == 0) {
          found = ::waitpid(child, nullptr, 0) == child || found;
        }
      }
    }
  }

  const ProcessRequest& request_;
  std::array<OutputDigest, 2> digests_;
  std::optional<ElapsedClock> clock_;  ///< While the leader of a measured program runs.
  double watched_at_ = 0;
  bool filled_pipe_ = false;  ///< The program may have had to wait until its output was read.
  bool lets_output_gather_ = false;
  double queued_before_ = 0;  ///< own_queued_seconds() before the last wait.
  Descriptor leader_end_;     ///< Readable once the leader has ended.
  std::set<pid_t> earlier_children_ = own_children();
  Pipe output_;
  Pipe log_;
  pid_t leader_ = 0;
  bool leader_ended_ = false;
  bool group_ended_ = false;
  ProcessResult result_;
};

}  // namespace

std::string ProcessResult::describe_ending() const {
  switch (status.ending) {
    case Ending::exited:
      return fmt::format("exited with status {}", status.code);
    case Ending::killed:
      return fmt::format("was killed by signal {} ({})", status.code, ::strsignal(status.code));
    case Ending::timed_out:
      return "timed out";
    case Ending::not_started:
      break;
  }
  return "could not be started: " + std::generic_category().message(status.code);
}

ProcessResult run_process(const ProcessRequest& request, const std::function<bool()>& cancelled) {
  throw_if_interrupted();
  ProcessResult result = RunningProgram(request).finish(cancelled);
  throw_if_interrupted();
  return result;
}

std::optional<std::string> capture_output(std::vector<std::string> words, const std::string& folder) {
  ProcessResult result = run_process({.words = std::move(words), .folder = folder, .capture = true});
  if (!result.succeeded()) {
    return std::nullopt;
  }
  if (result.output.ends_with('\n')) {
    result.output.pop_back();
  }
  return std::move(result.output);
}

}  // namespace profgate
