// The trace holds a process id and a path for each exec, each followed by a NUL.
#include "profgate/util/exec_trace.hpp"

#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "profgate/util/text.hpp"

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

[[noreturn]] void trace_until_end(pid_t leader, std::ofstream trace) {
  bool started = false;
  while (true) {
    int status = 0;
    const pid_t process = ::waitpid(-1, &status, __WALL);
    if (process < 0 && errno != EINTR) {
      ::_exit(1);
    }
    if (process == leader && !WIFSTOPPED(status)) {
      end_with_status(status);
    }
    if (process < 0 || !WIFSTOPPED(status)) {
      continue;
    }
    const int event = status >> 16;
    const bool first_exec = !started && WSTOPSIG(status) == SIGTRAP;
    if (first_exec) {
      started = true;
      ::ptrace(PTRACE_SETOPTIONS, process, nullptr,
               long{PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC});
    }
    if (first_exec || event == PTRACE_EVENT_EXEC) {
      const auto id = std::to_string(process);
      std::error_code gone;
      trace << id << '\0' << std::filesystem::read_symlink("/proc/" + id + "/exe", gone).native() << '\0'
            << std::flush;
    }
    // Tracing itself causes these stops; every other signal is the program's own.
    const bool ours = first_exec || event != 0 || WSTOPSIG(status) == SIGSTOP;
    ::ptrace(PTRACE_CONT, process, nullptr, long{ours ? 0 : WSTOPSIG(status)});
  }
}

}  // namespace

void continue_traced(const std::string& file, int unwanted) {
  const pid_t leader = ::fork();
  if (leader == 0) {
    ::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
  } else if (leader > 0) {
    ::close(unwanted);
    trace_until_end(leader, std::ofstream(file));
  }
}

std::map<std::uint64_t, std::string> read_exec_trace(const std::string& file) {
  std::map<std::uint64_t, std::string> executables;
  std::ifstream trace(file);
  for (std::string id, path; std::getline(trace, id, '\0') && std::getline(trace, path, '\0');) {
    executables[parse_u64(id).value_or(0)] = path;
  }
  return executables;
}

}  // namespace profgate
