#include "counter/x86_64/tracee.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>

#include "counter/unsupported.hpp"
#include "counter/x86_64/layout.hpp"
#include "counter/x86_64/routines.hpp"
#include "profgate/util/error.hpp"

namespace profgate::counter {
namespace {

void check_tracing(long result) {
  if (result < 0 && errno == ESRCH) {
    throw ThreadGone{};
  }
  if (result < 0) {
    throw error_from_errno("it cannot be traced");
  }
}

}  // namespace

unsigned long long& register_numbered(Registers& registers, unsigned number) {
  using R = Registers;
  constexpr std::array in_order{&R::rax, &R::rcx, &R::rdx, &R::rbx, &R::rsp, &R::rbp, &R::rsi, &R::rdi,
                                &R::r8,  &R::r9,  &R::r10, &R::r11, &R::r12, &R::r13, &R::r14, &R::r15};
  return registers.*in_order.at(number);
}

Registers Tracee::registers() const {
  Registers registers{};
  check_tracing(::ptrace(PTRACE_GETREGS, id_, nullptr, &registers));
  return registers;
}

void Tracee::set_registers(const Registers& registers) const {
  check_tracing(::ptrace(PTRACE_SETREGS, id_, nullptr, &registers));
}

siginfo_t Tracee::signal_info() const {
  siginfo_t info{};
  check_tracing(::ptrace(PTRACE_GETSIGINFO, id_, nullptr, &info));
  return info;
}

void Tracee::set_signal_info(const siginfo_t& info) const {
  check_tracing(::ptrace(PTRACE_SETSIGINFO, id_, nullptr, &info));
}

std::uint64_t Tracee::blocked_signals() const {
  std::uint64_t signals = 0;
  check_tracing(::ptrace(PTRACE_GETSIGMASK, id_, sizeof signals, &signals));
  return signals;
}

void Tracee::block_signals(std::uint64_t signals) const {
  check_tracing(::ptrace(PTRACE_SETSIGMASK, id_, sizeof signals, &signals));
}

pid_t Tracee::event_thread() const {
  unsigned long message = 0;
  check_tracing(::ptrace(PTRACE_GETEVENTMSG, id_, nullptr, &message));
  return static_cast<pid_t>(message);
}

void Tracee::command(__ptrace_request request, int signal) const {
  check_tracing(::ptrace(request, id_, nullptr, long{signal}));
}

std::size_t Tracee::read_some(std::uint64_t address, std::span<std::uint8_t> bytes) const {
  const iovec here{.iov_base = bytes.data(), .iov_len = bytes.size()};
  const iovec there{.iov_base = std::bit_cast<void*>(address), .iov_len = bytes.size()};
  const auto size = ::process_vm_readv(id_, &here, 1, &there, 1, 0);
  if (size < 0 && errno == EFAULT) {
    return 0;
  }
  check_tracing(size);
  return static_cast<std::size_t>(size);
}

std::uint64_t Tracee::read_word(std::uint64_t address) const {
  errno = 0;
  const long word = ::ptrace(PTRACE_PEEKDATA, id_, address, nullptr);
  check_tracing(-errno);
  return static_cast<std::uint64_t>(word);
}

void Tracee::write(std::uint64_t address, std::span<const std::uint8_t> bytes) const {
  const iovec here{.iov_base = const_cast<std::uint8_t*>(bytes.data()), .iov_len = bytes.size()};
  const iovec there{.iov_base = std::bit_cast<void*>(address), .iov_len = bytes.size()};
  check_tracing(::process_vm_writev(id_, &here, 1, &there, 1, 0));
}

void Tracee::write_word(std::uint64_t address, std::uint64_t word) const {
  check_tracing(::ptrace(PTRACE_POKEDATA, id_, address, word));
}

HeldSignals::HeldSignals(Tracee tracee, std::uint64_t signals)
    : tracee_(tracee), blocked_(tracee.blocked_signals()) {
  tracee_.block_signals(signals);
}

HeldSignals::~HeldSignals() {
  ::ptrace(PTRACE_SETSIGMASK, tracee_.id(), sizeof blocked_, &blocked_);
  if (must_stop_) {
    ::syscall(SYS_tkill, tracee_.id(), SIGSTOP);
  }
}

bool HeldSignals::absorbs(const Stop& stop) {
  const bool is_job_control = stop.event() == PTRACE_EVENT_STOP || stop.signal() == SIGSTOP;
  if (is_job_control) {
    must_stop_ = stop.signal() != SIGTRAP;  // Which stands for SIGCONT.
  }
  return is_job_control;
}

Injector::Injector(Tracee tracee, Stops& stops, std::uint64_t routine)
    : tracee_(tracee),
      stops_(stops),
      routine_(routine),
      held_(tracee, ~std::uint64_t{0}),
      registers_(tracee.registers()) {}

std::int64_t Injector::call(int number, const std::array<std::uint64_t, 6>& arguments) {
  Registers registers = registers_;
  registers.rip = routine_;
  registers.orig_rax = no_system_call;
  registers.rbx = static_cast<std::uint64_t>(number);
  registers.rbp = stop_token;
  std::tie(registers.rdi, registers.rsi, registers.rdx, registers.r10, registers.r8, registers.r9) =
      std::tuple_cat(arguments);
  tracee_.set_registers(registers);
  while (registers.rip != routine_ + (routines().stop - routines().system_call)) {
    tracee_.command(PTRACE_CONT);
    const Stop stop = stops_.next_of(tracee_.id());
    if (!held_.absorbs(stop) && stop.event() == 0) {
      throw Unsupported("it forbids a system call that the counter needs");
    }
    registers = tracee_.registers();
  }
  return static_cast<std::int64_t>(registers.rsi);
}

}  // namespace profgate::counter
