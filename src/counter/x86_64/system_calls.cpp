// The system calls at which a thread stops for the tracer, and what the tracer does about each.
#include <asm/prctl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>

#include "counter/engine.hpp"
#include "counter/x86_64/thread.hpp"

namespace profgate::counter {
namespace {

struct FilterRule {
  std::uint32_t number = 0;
  std::uint16_t test = BPF_JGE;  ///< Of the low half of an argument against `value`. This one always holds.
  std::uint32_t argument = 0;
  std::uint32_t value = 0;
  std::uint32_t action = SECCOMP_RET_TRACE;
};

constexpr std::array filter_rules{
    FilterRule{.number = SYS_getpid, .test = BPF_JEQ, .value = stop_token},
    FilterRule{
        .number = SYS_getpid, .test = BPF_JEQ, .value = question_token, .action = SECCOMP_RET_USER_NOTIF},
    FilterRule{.number = SYS_mmap, .test = BPF_JSET, .argument = 3, .value = MAP_FIXED},
    FilterRule{.number = SYS_munmap},
    FilterRule{.number = SYS_mremap},
    FilterRule{.number = SYS_mprotect},
    FilterRule{.number = SYS_pkey_mprotect},
    FilterRule{.number = SYS_rt_sigreturn},
    FilterRule{.number = SYS_clone, .test = BPF_JSET, .value = CLONE_UNTRACED},
    FilterRule{.number = SYS_clone3},
    FilterRule{.number = SYS_arch_prctl, .test = BPF_JEQ, .value = ARCH_SET_GS},
    FilterRule{.number = SYS_ptrace},
    FilterRule{
        .number = SYS_seccomp, .test = BPF_JSET, .argument = 1, .value = SECCOMP_FILTER_FLAG_NEW_LISTENER},
    // The kernel could not restart a sequence that runs at another address. Its users all have a fallback.
    FilterRule{.number = SYS_rseq, .action = SECCOMP_RET_ERRNO | ENOSYS},
};

/// Without a listener, a question is a stop like any other. Returns what the system call does.
int install_rules(bool with_listener) {
  constexpr auto load = [](std::size_t offset) {
    return sock_filter{.code = BPF_LD | BPF_W | BPF_ABS, .k = static_cast<std::uint32_t>(offset)};
  };
  std::array<sock_filter, 5 * filter_rules.size() + 1> code{};
  auto* next = code.data();
  for (const FilterRule& rule : filter_rules) {
    *next++ = load(offsetof(seccomp_data, nr));
    *next++ = {.code = BPF_JMP | BPF_JEQ, .jf = 3, .k = rule.number};
    *next++ = load(offsetof(seccomp_data, args) + rule.argument * sizeof(std::uint64_t));
    *next++ = {.code = static_cast<std::uint16_t>(BPF_JMP | rule.test), .jf = 1, .k = rule.value};
    *next++ = {
        .code = BPF_RET,
        .k = rule.action == SECCOMP_RET_USER_NOTIF && !with_listener ? SECCOMP_RET_TRACE : rule.action};
  }
  *next = {.code = BPF_RET, .k = SECCOMP_RET_ALLOW};
  const sock_fprog program{.len = code.size(), .filter = code.data()};
  // Without this flag, older kernels slow the program down to guard against speculation.
  const unsigned long flags =
      SECCOMP_FILTER_FLAG_SPEC_ALLOW | (with_listener ? SECCOMP_FILTER_FLAG_NEW_LISTENER : 0);
  return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

}  // namespace

std::optional<Descriptor> install_filter() {
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
    return std::nullopt;
  }
  // A process can have only one listener, and some containers have taken that.
  if (Descriptor listener(install_rules(true)); listener) {
    return listener;
  }
  return install_rules(false) == 0 ? std::optional(Descriptor()) : std::nullopt;
}

std::uint64_t clone_flags(Tracee thread, const Registers& registers) {
  std::array<std::uint8_t, sizeof(std::uint64_t)> flags{};
  switch (registers.orig_rax) {
    case SYS_clone:
      return registers.rdi;
    case SYS_clone3:
      return thread.read_some(registers.rdi, flags) == flags.size() ? std::bit_cast<std::uint64_t>(flags) : 0;
    case SYS_vfork:
      return CLONE_VM;
    default:
      return 0;
  }
}

void Thread::on_system_call() {
  const Registers registers = tracee_.registers();
  if (registers.rip > routines().stop && registers.rip < routines().unlinked_call) {
    serve_request(registers);
    return;
  }
  switch (registers.orig_rax) {
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_pkey_mprotect:
      before_remapping(registers);
      break;
    case SYS_rt_sigreturn:
      before_signal_return(registers);
      break;
    case SYS_clone:
    case SYS_clone3:
      if ((clone_flags(tracee_, registers) & CLONE_UNTRACED) == 0) {
        break;
      }
      [[fallthrough]];
    case SYS_ptrace:
      throw Unsupported("it uses ptrace, as debuggers and LeakSanitizer do");
    case SYS_seccomp:
      throw Unsupported("it listens to a seccomp filter of its own");
    case SYS_arch_prctl:
      throw Unsupported("it uses the gs register");
    default:
      break;
  }
}

void Thread::before_remapping(const Registers& registers) {
  // Code that may change is checked each time that it runs, for which it need only stay readable.
  const bool stays_readable =
      (registers.orig_rax == SYS_mprotect || registers.orig_rax == SYS_pkey_mprotect) &&
      (registers.rdx & PROT_READ) != 0;
  const auto drop = [&](std::uint64_t start, std::uint64_t size) {
    if (image()->space->overlaps_own_memory(start, start + size)) {
      throw Unsupported("it maps memory at the addresses that the counter needs");
    }
    return cache().drop_range(start, start + size, !stays_readable);
  };
  bool dropped = drop(registers.rdi, registers.rsi);
  if (registers.orig_rax == SYS_mremap && (registers.r10 & MREMAP_FIXED) != 0) {
    dropped = drop(registers.r8, registers.rdx) || dropped;
  }
  if (!dropped) {
    return;
  }
  // No other thread may have the old code translated again meanwhile, nor this one go on in what was dropped.
  tracee_.command(PTRACE_SYSCALL);
  stops_->next_of(tracee_.id());
  Registers after = tracee_.registers();
  after.rip = way_to(program_address(translation().locate(after.rip).value()));
  go_on_with(after);
}

}  // namespace profgate::counter
