// Waits for traced threads to need the tracer.
#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <cstdint>
#include <deque>
#include <optional>

#include "profgate/util/descriptor.hpp"

namespace profgate::counter {

using Registers = user_regs_struct;

/// Thrown when a thread turns out to have been killed, which can happen at any moment. Its death is still to
/// be reported.
struct ThreadGone {};

struct Stop {
  pid_t thread = 0;
  int status = 0;                           ///< As from waitpid.
  std::optional<Registers> last_registers;  ///< Of a thread that is exiting, which has been let go on.
  /// If set, this is no ptrace stop: the thread waits in Routines::ask, for Stops::answer.
  std::optional<std::uint64_t> question;

  [[nodiscard]] bool is_death() const;
  [[nodiscard]] int event() const { return status >> 16; }
  [[nodiscard]] int signal() const;
};

/// The stops of all traced threads. Takes over SIGCHLD.
class Stops {
 public:
  /// `questions` is the filter's listener, if it has one.
  explicit Stops(Descriptor questions);

  /// Nothing if no thread is left, or a signal interrupted the wait; errno tells which.
  [[nodiscard]] std::optional<Stop> next();
  /// A ptrace stop. Keeps those of other threads for later. Throws ThreadGone if this one is ending.
  Stop next_of(pid_t thread);
  void put_back(const Stop& stop) { waiting_.push_front(stop); }
  /// Lets the thread go on at an address. One that a signal has interrupted meanwhile will ask again.
  void answer(std::uint64_t question, std::uint64_t address) const;

 private:
  std::optional<Stop> wait();

  Descriptor questions_;
  Descriptor child_signals_;
  bool may_have_stopped_ = true;
  std::deque<Stop> waiting_;
};

}  // namespace profgate::counter
