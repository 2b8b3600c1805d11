#include "counter/x86_64/stops.hpp"

#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "counter/x86_64/routines.hpp"
#include "profgate/util/error.hpp"

namespace profgate::counter {
namespace {

// From Linux 6.6, a question and its answer can hand one processor back and forth. A ptrace stop wakes an
// idle one each way, which in a virtual machine takes several times as long.
constexpr unsigned long set_listener_flags = SECCOMP_IOW(4, __u64);
constexpr unsigned long wake_on_same_processor = 1;

/// An exiting thread is never kept waiting, since the end of its process's first thread is reported only
/// after it.
Stop take_ptrace_stop() {
  Stop stop;
  stop.thread = ::waitpid(-1, &stop.status, __WALL | WNOHANG);
  if (Registers last{}; stop.thread > 0 && stop.event() == PTRACE_EVENT_EXIT &&
                        ::ptrace(PTRACE_GETREGS, stop.thread, nullptr, &last) == 0) {
    stop.last_registers = last;
    ::ptrace(PTRACE_CONT, stop.thread, nullptr, nullptr);
  }
  return stop;
}

}  // namespace

bool Stop::is_death() const { return !WIFSTOPPED(status); }
int Stop::signal() const { return WSTOPSIG(status); }

Stops::Stops(Descriptor questions) : questions_(std::move(questions)) {
  sigset_t signals{};
  ::sigaddset(&signals, SIGCHLD);
  std::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  child_signals_ = Descriptor(::signalfd(-1, &signals, 0));
  if (!child_signals_) {
    throw error_from_errno("it cannot be traced");
  }
  ::ioctl(questions_.get(), set_listener_flags, wake_on_same_processor);
}

std::optional<Stop> Stops::wait() {
  while (true) {
    if (const Stop stop = may_have_stopped_ ? take_ptrace_stop() : Stop{}; stop.thread != 0) {
      return stop.thread > 0 ? std::optional(stop) : std::nullopt;
    }
    may_have_stopped_ = false;
    std::array<pollfd, 2> sources{
        {{.fd = child_signals_.get(), .events = POLLIN}, {.fd = questions_.get(), .events = POLLIN}}};
    if (::poll(sources.data(), sources.size(), -1) < 0) {
      return std::nullopt;
    }
    if (signalfd_siginfo signal; sources[0].revents != 0) {
      may_have_stopped_ = ::read(child_signals_.get(), &signal, sizeof signal) > 0;
    } else if ((sources[1].revents & POLLHUP) != 0) {
      questions_ = Descriptor();
    } else if (seccomp_notif asked{}; ::ioctl(questions_.get(), SECCOMP_IOCTL_NOTIF_RECV, &asked) == 0) {
      return Stop{.thread = static_cast<pid_t>(asked.pid), .question = asked.id};
    }
  }
}

void Stops::answer(std::uint64_t question, std::uint64_t address) const {
  seccomp_notif_resp response{.id = question, .val = static_cast<std::int64_t>(address)};
  while (::ioctl(questions_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response) != 0 && errno == EINTR) {
  }
}

std::optional<Stop> Stops::next() {
  if (waiting_.empty()) {
    return wait();
  }
  const Stop stop = waiting_.front();
  waiting_.pop_front();
  return stop;
}

Stop Stops::next_of(pid_t thread) {
  auto found = std::ranges::find(waiting_, thread, &Stop::thread);
  while (found == waiting_.end()) {
    const std::optional<Stop> stop = wait();
    if (!stop && errno != EINTR) {
      throw ThreadGone{};
    }
    if (stop && stop->question) {
      answer(*stop->question, routines().stop);  // Which can wait its turn.
    } else if (stop) {
      waiting_.push_back(*stop);
    }
    found = std::ranges::find(waiting_, thread, &Stop::thread);
  }
  const Stop stop = *found;
  if (stop.is_death() || stop.event() == PTRACE_EVENT_EXIT || stop.event() == PTRACE_EVENT_EXEC) {
    throw ThreadGone{};
  }
  waiting_.erase(found);
  return stop;
}

}  // namespace profgate::counter
