// A seccomp filter lets the harmless system calls through, and holds every other until a thread here has
// looked at it.
#include "record/side_effects.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <thread>

#include "profgate/util/command.hpp"
#include "profgate/util/descriptor.hpp"
#include "profgate/util/descriptor_message.hpp"
#include "record/paths.hpp"

namespace profgate::record {
namespace {

/// These reach only the command's own memory, processes and descriptors, or only read.
constexpr auto harmless_calls = std::to_array<std::uint32_t>({
    // clang-format off
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_membarrier,
    SYS_memfd_create, SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect, SYS_get_mempolicy,
    // Processes, threads and signals
    SYS_clone, SYS_clone3, SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex, SYS_rseq,
    SYS_set_tid_address, SYS_set_robust_list, SYS_prctl, SYS_prlimit64, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_setpgid, SYS_umask, SYS_chdir, SYS_fchdir, SYS_rt_sigaction,
    SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_sigaltstack, SYS_tgkill,
    // Open descriptors
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_sendmsg, SYS_lseek, SYS_close, SYS_dup,
    SYS_dup3, SYS_pipe2, SYS_ioctl, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_eventfd2, SYS_fadvise64, SYS_getdents64, SYS_getpeername,
    // Questions
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_readlinkat, SYS_getcwd, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_getgroups, SYS_capget, SYS_uname, SYS_sysinfo, SYS_getrandom, SYS_getcpu,
    // Time
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_getrusage, SYS_times, SYS_setitimer,
    SYS_nanosleep, SYS_clock_nanosleep,
#ifdef __x86_64__
    SYS_arch_prctl, SYS_fork, SYS_vfork, SYS_getpgrp, SYS_dup2, SYS_pipe, SYS_poll, SYS_select,
    SYS_epoll_wait, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_time,
#endif
    // clang-format on
});

/// In the forked child. Sends the descriptor on which the held calls are announced.
bool hold_other_calls(int socket) {
  std::array<sock_filter, harmless_calls.size() + 3> steps{
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))}};
  for (std::size_t i = 0; i < harmless_calls.size(); ++i) {
    const auto to_last = static_cast<std::uint8_t>(harmless_calls.size() - i);
    steps[i + 1] = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, harmless_calls[i], to_last, 0);
  }
  steps[steps.size() - 2] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
  steps.back() = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  const sock_fprog filter{steps.size(), steps.data()};
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  const auto listener =
      ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
  return listener >= 0 && send_descriptor(socket, static_cast<int>(listener));
}

/// A held call, for those whose arguments decide.
class HeldCall {
 public:
  HeldCall(const seccomp_notif& call, const std::filesystem::path& scratch)
      : call_(call), scratch_(scratch) {}

  [[nodiscard]] bool is_harmless() const {
    switch (call_.data.nr) {
#ifdef __x86_64__
      case SYS_open:
        return opens_harmlessly(0);
      case SYS_mkdir:
        return is_harmless_path(text_at(0));
#endif
      case SYS_openat:
        return opens_harmlessly(1);
      case SYS_mkdirat:
        return is_harmless_path(text_at(1));
      case SYS_fcntl:
        return argument(1) <= F_SETFL || argument(1) == F_DUPFD_CLOEXEC || acts_on_harmless_file();
      case SYS_flock:
      case SYS_ftruncate:
        return acts_on_harmless_file();
      default:
        return false;
    }
  }

 private:
  [[nodiscard]] std::uint64_t argument(std::size_t place) const { return call_.data.args[place]; }

  /// Empty if it cannot be read.
  [[nodiscard]] std::string text_at(std::size_t place) const {
    std::string text;
    std::ifstream memory(fmt::format("/proc/{}/mem", call_.pid));
    std::getline(memory.seekg(static_cast<std::streamoff>(argument(place))), text, '\0');
    return memory ? text : "";
  }

  /// Shells open the terminal whether or not there is one, and a command here has none.
  [[nodiscard]] bool is_harmless_path(const std::filesystem::path& path) const {
    return path == "/dev/null" || path == "/dev/tty" || is_within(path.lexically_normal(), scratch_);
  }

  /// The flags follow the path.
  [[nodiscard]] bool opens_harmlessly(std::size_t path) const {
    return (argument(path + 1) & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY ||
           is_harmless_path(text_at(path));
  }

  [[nodiscard]] bool acts_on_harmless_file() const {
    std::error_code closed;
    const auto link = fmt::format("/proc/{}/fd/{}", call_.pid, argument(0));
    return is_within(std::filesystem::read_symlink(link, closed), scratch_);
  }

  const seccomp_notif& call_;
  const std::filesystem::path& scratch_;
};

/// False if asked to stop first, or if nothing more can come.
bool wait_for_input(int descriptor, const std::stop_token& stop) {
  pollfd entry{.fd = descriptor, .events = POLLIN};
  while (::poll(&entry, 1, 10) <= 0 && !stop.stop_requested()) {
  }
  return (entry.revents & POLLIN) != 0;
}

/// Returns at the first call that is not harmless. From then on, every held call fails.
void watch_calls(const std::stop_token& stop, int socket, const std::filesystem::path& scratch,
                 std::atomic<bool>& has_effect) {
  const Descriptor listener = wait_for_input(socket, stop) ? receive_descriptor(socket) : Descriptor();
  while (listener && wait_for_input(listener.get(), stop)) {
    seccomp_notif call{};
    if (::ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) {
      continue;  // Its process has ended.
    }
    seccomp_notif_resp answer{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    if (!HeldCall(call, scratch).is_harmless() ||
        ::ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &answer) != 0) {
      has_effect = true;
      return;
    }
  }
}

}  // namespace

ProcessResult run_without_side_effects(ProcessRequest request, const std::filesystem::path& scratch) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw error_from_errno("cannot start a command");
  }
  const Descriptor own_end(ends[0]);
  const Descriptor childs_end(ends[1]);
  std::atomic<bool> has_effect = false;
  const std::jthread watcher(watch_calls, own_end.get(), scratch, std::ref(has_effect));
  request.before_exec = [&] { return hold_other_calls(childs_end.get()); };
  ProcessResult result = run_process(request, [&] { return has_effect.load(); });
  if (!result.succeeded() || has_effect) {
    throw CommandFailed("the command may have side effects", "", result.log);
  }
  return result;
}

}  // namespace profgate::record
