// A traced thread, through ptrace.
#pragma once

#include <sys/ptrace.h>
#include <sys/types.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <span>

#include "counter/x86_64/stops.hpp"

namespace profgate::counter {

/// In `orig_rax`, skips the system call that a thread is about to make, and keeps the last from being
/// restarted.
constexpr std::uint64_t no_system_call = ~std::uint64_t{0};

/// By its number in machine code.
[[nodiscard]] unsigned long long& register_numbered(Registers& registers, unsigned number);

/// The thread must be stopped.
class Tracee {
 public:
  explicit Tracee(pid_t id) : id_(id) {}

  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] Registers registers() const;
  void set_registers(const Registers& registers) const;
  [[nodiscard]] siginfo_t signal_info() const;
  void set_signal_info(const siginfo_t& info) const;
  /// Bit 0 stands for signal 1.
  [[nodiscard]] std::uint64_t blocked_signals() const;
  void block_signals(std::uint64_t signals) const;
  [[nodiscard]] pid_t event_thread() const;
  /// Makes a ptrace request that resumes or interrupts it.
  void command(__ptrace_request request, int signal = 0) const;

  /// Returns how many bytes could be read.
  [[nodiscard]] std::size_t read_some(std::uint64_t address, std::span<std::uint8_t> bytes) const;
  [[nodiscard]] std::uint64_t read_word(std::uint64_t address) const;
  void write(std::uint64_t address, std::span<const std::uint8_t> bytes) const;
  /// Works on read-only memory too.
  void write_word(std::uint64_t address, std::uint64_t word) const;

 private:
  pid_t id_;
};

/// Holds back a thread's signals while the tracer makes it run on its own behalf.
class HeldSignals {
 public:
  HeldSignals(Tracee tracee, std::uint64_t signals);
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  /// Whether the stop is for job control, which cannot be blocked. If so, it is repeated afterwards.
  bool absorbs(const Stop& stop);

 private:
  Tracee tracee_;
  std::uint64_t blocked_;
  bool must_stop_ = false;
};

/// Makes a thread run system calls for the tracer, with its signals held back. It overwrites the registers,
/// and leaves the thread at the start of a system call, which resuming with `orig_rax` at -1 skips.
class Injector {
 public:
  /// `routine` is where a copy of Routines::system_call is.
  Injector(Tracee tracee, Stops& stops, std::uint64_t routine);

  /// An error comes back as its negated number.
  std::int64_t call(int number, const std::array<std::uint64_t, 6>& arguments);
  [[nodiscard]] Tracee tracee() const { return tracee_; }

 private:
  Tracee tracee_;
  Stops& stops_;
  std::uint64_t routine_;
  HeldSignals held_;
  Registers registers_;
};

}  // namespace profgate::counter
