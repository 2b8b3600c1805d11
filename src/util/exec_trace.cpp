// The trace holds the members of each TracedProgram, separated by spaces, with the path last and then a NUL.
#include "profgate/util/exec_trace.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "profgate/util/text.hpp"
#include "util/gmon_reset.hpp"

namespace profgate {
namespace {

[[noreturn]] void end_with_status(int status) {
  if (WIFSIGNALED(status)) {
    ::prctl(PR_SET_DUMPABLE, 0);
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  ::_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

// VmHWM:	    1408 kB
double status_figure(pid_t process, std::string_view key) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) {
      return std::strtod(line.c_str() + key.size(), nullptr);
    }
  }
  return 0;
}

/// Of all its threads, and none of its children.
double process_cpu_seconds(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (::clock_getcpuclockid(process, &clock) == 0) {
    ::clock_gettime(clock, &time);
  }
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// For a new process, which is still in the call that made it: "56 0x1200011 ...".
bool has_own_memory(pid_t process) {
  long call = 0;
  unsigned long flags = CLONE_VM;
  std::ifstream(fmt::format("/proc/{}/syscall", process)) >> call >> std::hex >> flags;
  return call == SYS_clone && (flags & CLONE_VM) == 0;
}

class Tracer {
 public:
  explicit Tracer(const std::string& file) : trace_(file) {}

  /// Writes the leader's wait status to `report`. Returns when nothing is left to trace, or on SIGTERM.
  void follow(pid_t leader, int report) {
    struct sigaction interrupt{};
    interrupt.sa_handler = [](int) {};
    ::sigaction(SIGTERM, &interrupt, nullptr);
    int status = 0;
    for (pid_t thread = 0; (thread = ::waitpid(-1, &status, __WALL)) > 0;) {
      if (WIFSTOPPED(status)) {
        ::ptrace(PTRACE_CONT, thread, nullptr, long{handle_stop(thread, status)});
        continue;
      }
      write_out(thread);
      if (thread == leader && ::write(report, &status, sizeof status) < 0) {
        break;
      }
    }
    while (!running_.empty()) {
      measure(running_.begin()->first);
      write_out(running_.begin()->first);
    }
  }

 private:
  struct Running {
    TracedProgram program;
    double earlier_cpu_seconds = 0;  ///< What the process took before it ran this executable.
  };

  /// The signal to pass on. Tracing itself causes some stops; every other signal is the program's own.
  int handle_stop(pid_t thread, int status) {
    const int event = status >> 16;
    const bool first_exec = !started_ && WSTOPSIG(status) == SIGTRAP;
    if (first_exec) {
      started_ = true;
      ::ptrace(PTRACE_SETOPTIONS, thread, nullptr,
               long{PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                    PTRACE_O_TRACEEXIT});
    }
    if (first_exec || event == PTRACE_EVENT_EXEC) {
      const double so_far = process_cpu_seconds(thread);
      if (const auto old = running_.find(thread); old != running_.end()) {
        old->second.program.replaced = true;
        old->second.program.cpu_seconds = so_far - old->second.earlier_cpu_seconds;
        write_out(thread);
      }
      running_[thread] = {{.executable = executable_of(thread)}, so_far};
    } else if (event == PTRACE_EVENT_EXIT) {
      measure(process_of(thread));
    } else if (WSTOPSIG(status) == SIGSTOP && process_of(thread) == thread) {
      add_forked(thread);
    }
    return first_exec || event != 0 || WSTOPSIG(status) == SIGSTOP ? 0 : WSTOPSIG(status);
  }

  void add_forked(pid_t process) {
    const std::string executable = executable_of(process);
    const bool is_new =
        running_.try_emplace(process, Running{{.executable = executable, .forked = true}}).second;
    if (is_new && !without_gmon_.contains(executable) && has_own_memory(process) &&
        !reset_gmon_counts(process)) {
      without_gmon_.insert(executable);
    }
  }

  static pid_t process_of(pid_t thread) { return static_cast<pid_t>(status_figure(thread, "Tgid:")); }

  void measure(pid_t process) {
    if (const auto found = running_.find(process); found != running_.end()) {
      auto& [program, earlier] = found->second;
      program.cpu_seconds = std::max(program.cpu_seconds, process_cpu_seconds(process) - earlier);
      program.peak_bytes = std::max(program.peak_bytes, status_figure(process, "VmHWM:") * 1024);
    }
  }

  void write_out(pid_t process) {
    if (const auto ended = running_.extract(process)) {
      const TracedProgram& program = ended.mapped().program;
      trace_ << fmt::format("{} {:d} {:d} {} {} {}", process, program.forked, program.replaced,
                            program.cpu_seconds, program.peak_bytes, program.executable)
             << '\0' << std::flush;
    }
  }

  std::ofstream trace_;
  std::map<pid_t, Running> running_;
  std::set<std::string> without_gmon_;
  bool started_ = false;
};

}  // namespace

// The tracer is a process of its own, so that it can outlast the command's first process.
void continue_traced(const std::string& file, int unwanted) {
  std::array<int, 2> report{};
  const pid_t tracer = ::pipe(report.data()) == 0 ? ::fork() : -1;
  if (tracer > 0) {
    ::close(unwanted);
    ::close(report[1]);
    int status = 0;
    end_with_status(::read(report[0], &status, sizeof status) > 0 ? status : W_EXITCODE(1, 0));
  }
  const pid_t leader = tracer == 0 ? ::fork() : -1;
  if (leader < 0) {
    ::_exit(1);
  }
  ::close(report[0]);
  if (leader > 0) {
    ::close(unwanted);
    Tracer(file).follow(leader, report[1]);
    ::_exit(0);
  }
  ::close(report[1]);
  ::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
}

std::vector<TracedProgram> read_exec_trace(const std::string& file) {
  std::vector<TracedProgram> programs;
  std::ifstream trace(file);
  for (TracedProgram next;
       trace >> next.process >> next.forked >> next.replaced >> next.cpu_seconds >> next.peak_bytes &&
       std::getline(trace.ignore(), next.executable, '\0');) {
    programs.push_back(next);
  }
  return programs;
}

std::string executable_of(pid_t process) {
  std::error_code gone;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), gone);
}

bool is_one_of(std::string_view executable, std::span<const std::string> programs) {
  return std::ranges::any_of(programs, [&](const std::string& program) {
    return program == executable || program == base_name(executable);
  });
}

}  // namespace profgate
