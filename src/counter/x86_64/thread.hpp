// Keeps one thread within translated code, whatever it does.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "counter/x86_64/thread_parts.hpp"

namespace profgate::counter {

/// Its functions need the thread to be stopped, and leave it so; `answer` needs it only to be waiting.
class Thread {
 public:
  Thread(Tracee tracee, Stops& stops, std::shared_ptr<Image> image, Part::Kind first_part);

  [[nodiscard]] const std::shared_ptr<Image>& image() const { return parts_.image(); }
  /// `registers` are the program's own, as an exec left them.
  void start_program(Registers registers);
  /// `registers` are as a fork or clone left them. With a `parent`, the calls that it has open go on here.
  void start_child(Registers registers, Thread* parent);
  /// Where to go on from a question. Routines::stop if that takes more than translating.
  [[nodiscard]] std::uint64_t answer();
  /// At a stop by the filter. See system_calls.cpp.
  void on_system_call();
  /// At the stop before a signal. Deals with it, and leaves the stop that follows for Stops::next.
  void on_signal(int signal);
  /// See ThreadParts::is_behind.
  [[nodiscard]] bool is_behind() const { return parts_.is_behind(); }
  /// At a stop that the tracer asked for.
  void catch_up();
  /// Hands its counts to its image. `last` are its registers, if they can still be had.
  void end(const std::optional<Registers>& last);

 private:
  struct AwaitedReturn {
    std::uint64_t stack_pointer;  ///< Where the return address is.
    Marker::Action action;

    bool operator==(const AwaitedReturn&) const = default;
  };

  [[nodiscard]] CodeCache& cache() const { return image()->space->cache(); }
  [[nodiscard]] Translation& translation() const { return cache().translation(); }
  /// Where to run the program's code at an address. If there is none, that address, so that the thread
  /// faults.
  [[nodiscard]] std::uint64_t way_to(std::uint64_t address);
  [[nodiscard]] std::uint64_t program_address(const Position& position) const;
  void go_on_with(Registers registers);

  /// Whether it is code, and not the way from a PLT stub to the dynamic loader.
  [[nodiscard]] bool is_bound(std::uint64_t address) const;
  [[nodiscard]] bool ends_start_up(std::uint64_t address) const;
  [[nodiscard]] bool is_start_up_call(std::uint32_t edge) const;
  void serve_request(Registers registers);
  void serve_call(Registers& registers);
  void serve_lookup(Registers& registers, std::uint64_t address);
  void serve_marker(Registers& registers, const Block& block);
  void serve_return(Registers& registers, std::uint32_t edge);
  void call_nothing(Registers& registers, std::uint32_t edge);

  void before_remapping(const Registers& registers);
  void before_signal_return(const Registers& registers);
  [[nodiscard]] bool is_settled(const Registers& registers, const std::optional<Position>& position) const;
  [[nodiscard]] std::optional<Position> step_to_clean_place(Registers& registers);
  [[nodiscard]] std::optional<Position> undo_faulting_step(Registers& registers);

  Tracee tracee_;
  Stops* stops_;
  ThreadParts parts_;
  std::vector<AwaitedReturn> awaited_;
  std::optional<Position> interrupted_at_;  ///< While a signal is being delivered.
};

/// For a thread that is in fork, vfork, clone or clone3.
[[nodiscard]] std::uint64_t clone_flags(Tracee thread, const Registers& registers);

}  // namespace profgate::counter
