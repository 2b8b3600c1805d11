// The trace is a list of entries: a letter for the kind, a path, and a NUL. The last one is `end_of_trace`.
//
// Every system call stops the command. A seccomp filter would be quicker, but it cannot be taken off again,
// and would break a compiler cache's server that outlives the build.
#include "profgate/util/file_trace.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "profgate/util/exec_trace.hpp"

namespace profgate {
namespace {

enum class FileUse : char {
  opened = 'o',
  looked_up = 's',
  listed = 'l',
  written = 'w',
  unseen = 'u',
  disturbed = 'd',
  end_of_trace = 'e'
};

/// A system call that takes a path. The numbers are places among its arguments.
struct PathCall {
  std::uint64_t number;
  FileUse use;
  std::size_t path;
  bool follows_folder = false;  ///< The argument before the path is the folder that it starts from.
  bool has_open_flags = false;  ///< In the argument after the path.
};

constexpr auto path_calls = std::to_array<PathCall>({
    {SYS_openat, FileUse::opened, 1, true, true},
    {SYS_openat2, FileUse::opened, 1, true},
    {SYS_execve, FileUse::opened, 0},
    {SYS_execveat, FileUse::opened, 1, true},
    {SYS_newfstatat, FileUse::looked_up, 1, true},
    {SYS_statx, FileUse::looked_up, 1, true},
    {SYS_faccessat, FileUse::looked_up, 1, true},
    {SYS_faccessat2, FileUse::looked_up, 1, true},
    {SYS_readlinkat, FileUse::looked_up, 1, true},
    {SYS_linkat, FileUse::opened, 1, true},
    {SYS_renameat, FileUse::written, 3, true},
    {SYS_renameat2, FileUse::written, 3, true},
#ifdef SYS_open  // arm64 has only the forms above.
    {SYS_open, FileUse::opened, 0, false, true},
    {SYS_creat, FileUse::written, 0},
    {SYS_stat, FileUse::looked_up, 0},
    {SYS_lstat, FileUse::looked_up, 0},
    {SYS_access, FileUse::looked_up, 0},
    {SYS_readlink, FileUse::looked_up, 0},
    {SYS_link, FileUse::opened, 0},
    {SYS_rename, FileUse::written, 1},
#endif
});

class FileTracer {
 public:
  /// Returns the leader's wait status. Processes that outlive it go on untraced once this one has ended.
  int follow(pid_t leader) {
    int status = 0;
    while (true) {
      const pid_t thread = ::waitpid(-1, &status, __WALL);
      if (thread > 0 && WIFSTOPPED(status)) {
        ::ptrace(PTRACE_SYSCALL, thread, nullptr, long{handle_stop(thread, status)});
      } else if (thread == leader || (thread < 0 && errno != EINTR)) {
        return status;
      }
    }
  }

  void write(const std::string& file) const {
    if (architecture_ == 0) {
      return;
    }
    std::ofstream trace(file);
    for (const std::string& entry : entries_) {
      trace << entry << '\0';
    }
    trace << static_cast<char>(FileUse::end_of_trace) << '\0';
  }

 private:
  /// The signal to pass on.
  int handle_stop(pid_t thread, int status) {
    if (WSTOPSIG(status) == (SIGTRAP | 0x80)) {
      __ptrace_syscall_info call{};
      if (::ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof call, &call) > 0 &&
          call.op == PTRACE_SYSCALL_INFO_ENTRY) {
        handle_call(thread, call);
      }
      return 0;
    }
    const int event = status >> 16;
    if (event == PTRACE_EVENT_EXEC) {
      const std::string program = executable_of(thread);  // Of a script, its interpreter.
      struct stat file{};
      const bool is_plain = ::stat(program.c_str(), &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID)) == 0;
      add(is_plain ? FileUse::opened : FileUse::disturbed, program);
    }
    return event == 0 ? WSTOPSIG(status) : 0;
  }

  void handle_call(pid_t thread, const __ptrace_syscall_info& call) {
    const auto& arguments = call.entry.args;
    const auto* const known = std::ranges::find(path_calls, call.entry.nr, &PathCall::number);
    architecture_ = architecture_ == 0 ? call.arch : architecture_;
    if (call.arch != architecture_ ||
        (call.entry.nr == SYS_connect && reaches_server(thread, arguments[1]))) {
      add(FileUse::unseen);
    } else if (call.entry.nr == SYS_ptrace ||
               (call.entry.nr == SYS_clone && (arguments[0] & CLONE_UNTRACED) != 0)) {
      add(FileUse::disturbed);
    } else if (call.entry.nr == SYS_getdents64) {
      add(FileUse::listed, folder_path(thread, static_cast<int>(arguments[0])));
    } else if (known != path_calls.end()) {
      std::string path = read_text(thread, arguments[known->path]);
      if (path.empty()) {
        return;
      }
      if (!path.starts_with('/')) {
        const int folder = known->follows_folder ? static_cast<int>(arguments[known->path - 1]) : AT_FDCWD;
        path = folder_path(thread, folder) + "/" + path;
      }
      const auto flags = known->has_open_flags ? arguments[known->path + 1] : 0;
      if ((flags & O_ACCMODE) != O_RDONLY) {
        add(FileUse::written, path);
      }
      if ((flags & O_ACCMODE) != O_WRONLY && (flags & O_TRUNC) == 0) {
        add(known->use, path);
      }
    }
  }

  /// The C library tries sockets that most machines lack, such as nscd's.
  bool reaches_server(pid_t thread, std::uint64_t address) {
    sa_family_t family = AF_UNSPEC;
    read_memory(thread, address, &family, sizeof family);
    const std::string path = family == AF_UNIX ? read_text(thread, address + sizeof family) : "";
    return !path.starts_with('/') || ::access(path.c_str(), F_OK) == 0;
  }

  static std::string folder_path(pid_t thread, int folder) {
    std::error_code gone;
    return std::filesystem::read_symlink(folder == AT_FDCWD ? fmt::format("/proc/{}/cwd", thread)
                                                            : fmt::format("/proc/{}/fd/{}", thread, folder),
                                         gone);
  }

  bool read_memory(pid_t thread, std::uint64_t address, void* target, std::size_t size) {
    const iovec ours{target, size};
    const iovec theirs{reinterpret_cast<void*>(address), size};  // NOLINT(*-no-int-to-ptr)
    const bool was_read = ::process_vm_readv(thread, &ours, 1, &theirs, 1, 0) > 0;
    if (!was_read && errno != EFAULT && errno != ESRCH) {
      add(FileUse::unseen);
    }
    return was_read;
  }

  std::string read_text(pid_t thread, std::uint64_t address) {
    std::array<char, 512> piece;  // Aligned reads of this size never cross into a page that is not there.
    std::string text;
    for (std::size_t size = piece.size() - address % piece.size();
         read_memory(thread, address + text.size(), piece.data(), size); size = piece.size()) {
      const std::size_t length = ::strnlen(piece.data(), size);
      text.append(piece.data(), length);
      if (length < size) {
        break;
      }
    }
    return text;
  }

  void add(FileUse use, const std::string& path = {}) { entries_.insert(static_cast<char>(use) + path); }

  std::set<std::string> entries_;
  std::uint32_t architecture_ = 0;  ///< That of the first call, for which `path_calls` holds.
};

}  // namespace

void continue_with_file_trace(const std::string& file, int unwanted) {
  std::array<int, 2> go{};
  const pid_t leader = ::pipe(go.data()) == 0 ? ::fork() : -1;
  if (leader < 0) {
    ::_exit(1);
  }
  if (leader == 0) {
    ::close(go[1]);
    for (char none = 0; ::read(go[0], &none, 1) < 0 && errno == EINTR;) {
    }
    ::close(go[0]);
    return;
  }
  ::close(unwanted);
  ::ptrace(PTRACE_SEIZE, leader, nullptr,
           long{PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                PTRACE_O_TRACESYSGOOD});
  ::close(go[1]);
  FileTracer tracer;
  const int status = tracer.follow(leader);
  tracer.write(file);
  ::_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

std::optional<FileTrace> read_file_trace(const std::string& file) {
  FileTrace trace;
  std::ifstream entries(file);
  for (std::string entry; std::getline(entries, entry, '\0') && !entry.empty();) {
    switch (static_cast<FileUse>(entry.front())) {
      case FileUse::opened:
        trace.opened.insert(entry.substr(1));
        break;
      case FileUse::looked_up:
        trace.looked_up.insert(entry.substr(1));
        break;
      case FileUse::listed:
        trace.listed.insert(entry.substr(1));
        break;
      case FileUse::written:
        trace.written.insert(entry.substr(1));
        break;
      case FileUse::unseen:
        trace.has_unseen_inputs = true;
        break;
      case FileUse::disturbed:
        trace.was_disturbed = true;
        break;
      case FileUse::end_of_trace:
        return trace;
    }
  }
  return std::nullopt;
}

}  // namespace profgate
