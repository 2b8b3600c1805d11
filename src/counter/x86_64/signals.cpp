// Delivers signals so that a handler sees the program's own registers and addresses, and is counted.
#include <sys/ucontext.h>

#include <bit>
#include <cerrno>
#include <cstddef>

#include "counter/x86_64/thread.hpp"

namespace profgate::counter {
namespace {

constexpr std::uint64_t signal_bit(int signal) {
  return std::uint64_t{1} << static_cast<unsigned>(signal - 1);
}

/// If one of these is blocked when an instruction causes it, the kernel discards the program's handler.
constexpr std::uint64_t fault_signals =
    signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGILL) | signal_bit(SIGFPE) | signal_bit(SIGTRAP);

bool is_fault(const siginfo_t& info) {
  return (signal_bit(info.si_signo) & fault_signals) != 0 && info.si_code > 0;
}

/// Some system calls fail when the thread stops for the tracer, even though no handler runs.
Registers as_if_not_interrupted(Registers registers) {
  constexpr int restart_unless_handled = 514;  // The kernel's ERESTARTNOHAND.
  if (registers.orig_rax != no_system_call && -registers.rax == EINTR) {
    registers.rax = static_cast<std::uint64_t>(-restart_unless_handled);
  }
  return registers;
}

}  // namespace

/// Whether the thread can be taken from where it is to anywhere else.
bool Thread::is_settled(const Registers& registers, const std::optional<Position>& position) const {
  return !arena::holds(registers.rip) || (position && position->is_clean && !parts_.is_binding());
}

void Thread::on_signal(int signal) {
  siginfo_t info = tracee_.signal_info();
  Registers registers = tracee_.registers();
  const bool faulted_here = is_fault(info) && std::bit_cast<std::uint64_t>(info.si_addr) == registers.rip;
  std::optional<Position> position = translation().locate(registers.rip);
  if (!is_settled(registers, position)) {
    position = is_fault(info) ? undo_faulting_step(registers) : step_to_clean_place(registers);
  }
  interrupted_at_ = position;
  Registers shown = registers;
  shown.rip = position ? program_address(*position) : registers.rip;
  if (faulted_here) {
    info.si_addr = std::bit_cast<void*>(shown.rip);
  }
  tracee_.set_registers(shown);
  tracee_.set_signal_info(info);
  // This stops it again before its next instruction, whether or not that is a handler's.
  tracee_.command(PTRACE_INTERRUPT);
  tracee_.command(PTRACE_CONT, signal);
  stops_->put_back(stops_->next_of(tracee_.id()));

  Registers handler = tracee_.registers();
  interrupted_at_.reset();
  if (handler.rsp == shown.rsp) {
    tracee_.set_registers(as_if_not_interrupted(registers));
    return;
  }
  if (arena::holds(shown.rip) || parts_.is_binding()) {
    throw Unsupported("it handles a fault that came while the counter's or the dynamic loader's code ran");
  }
  if (position) {
    parts_.depart(*position);
  }
  parts_.sheet().open_call(cache().edge_returning_to(tracee_.read_word(handler.rsp)), handler.rsp,
                           translation());
  handler.rip = way_to(handler.rip);
  go_on_with(handler);
}

void Thread::catch_up() {
  Registers registers = tracee_.registers();
  // Nothing is owed at a system call, so the thread can stay there.
  if (registers.orig_rax != no_system_call && translation().locate(registers.rip) && !parts_.is_binding()) {
    parts_.catch_up();
    tracee_.set_registers(as_if_not_interrupted(registers));
    return;
  }
  std::optional<Position> position = translation().locate(registers.rip);
  if (!is_settled(registers, position)) {
    position = step_to_clean_place(registers);
  }
  if (position) {
    parts_.depart(*position);
    registers.rip = way_to(program_address(*position));
  }
  parts_.catch_up();
  go_on_with(registers);
}

/// Nothing if the thread has gone to where there is no code.
std::optional<Position> Thread::step_to_clean_place(Registers& registers) {
  HeldSignals held(tracee_, ~fault_signals);
  while (true) {
    tracee_.command(parts_.is_binding() ? PTRACE_CONT : PTRACE_SINGLESTEP);
    const Stop stop = stops_->next_of(tracee_.id());
    if (stop.event() == PTRACE_EVENT_SECCOMP) {
      on_system_call();
      continue;
    }
    if (held.absorbs(stop)) {
      continue;
    }
    registers = tracee_.registers();
    const siginfo_t info = tracee_.signal_info();
    if (!is_fault(info)) {
      throw Unsupported("it is sent signals that imitate faults, faster than the counter can pass them on");
    }
    const std::optional<Position> position = translation().locate(registers.rip);
    if (is_settled(registers, position)) {
      return position;
    }
    if (info.si_signo != SIGTRAP) {  // It will fault again after the signal that is waiting.
      return undo_faulting_step(registers);
    }
  }
}

/// Takes the thread back to just before the program's instruction. Nothing if the counter's own code faulted.
std::optional<Position> Thread::undo_faulting_step(Registers& registers) {
  std::optional<Position> position = translation().locate(registers.rip);
  if (position && position->is_clean) {
    return position;
  }
  const Block& block = translation().blocks[position ? position->block : 0];
  const Step* step = position ? &translation().steps[block.first_step + position->done] : nullptr;
  if (!step || position->offset < step->body || step->borrows == Step::beyond_repair) {
    // The routines use a little of the stack, so they may be the first to find that it has run out.
    constexpr std::uint64_t near = 256;
    if (std::bit_cast<std::uint64_t>(tracee_.signal_info().si_addr) + near - registers.rsp > 2 * near) {
      throw Unsupported("it faults in a way that the counter cannot pass on");
    }
    return std::nullopt;
  }
  const ThreadState& state = parts_.sheet().state();
  if (step->borrows == Step::r11_and_rcx) {
    registers.r11 = state.borrowed;
    registers.rcx = state.rcx;
  } else if (step->borrows != Step::nothing) {
    register_numbered(registers, step->borrows) = state.borrowed;
  }
  position->offset = step->body;
  registers.rip = block.code + step->body;
  return position;
}

void Thread::before_signal_return(const Registers& registers) {
  const std::uint64_t slot = registers.rsp + offsetof(ucontext_t, uc_mcontext) + REG_RIP * sizeof(greg_t);
  tracee_.write_word(slot, way_to(tracee_.read_word(slot)));
}

}  // namespace profgate::counter
