// The tracer's main loop: follows every thread and process of the program from its birth to its end.
#include <sched.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <optional>

#include "counter/engine.hpp"
#include "counter/results_file.hpp"
#include "counter/x86_64/thread.hpp"

namespace profgate::counter {
namespace {

class Tracer {
 public:
  Tracer(pid_t program, Descriptor questions, const CountOptions& options, int results)
      : files_(options), results_(results), stops_(std::move(questions)) {
    threads_[program];
  }

  void run(const volatile std::sig_atomic_t& must_end) {
    while (!threads_.empty()) {
      if (must_end != 0) {
        for (const auto& [id, thread] : threads_) {
          ::kill(id, SIGKILL);
        }
      }
      if (const std::optional<Stop> stop = stops_.next()) {
        attempt([&] { handle(*stop); });
      } else if (errno != EINTR) {
        throw Unsupported("the counter lost track of one of its threads");
      }
    }
    if (std::ranges::any_of(unclaimed_,
                            [](const auto& child) { return child.second.event() == PTRACE_EVENT_STOP; })) {
      throw Unsupported("one of its processes was killed in the middle of a fork");
    }
  }

 private:
  static void attempt(const auto& action) {
    try {
      action();
    } catch (const ThreadGone&) {
      return;  // Its end will be reported.
    }
  }

  void handle(const Stop& stop) {
    const Tracee tracee(stop.thread);
    const auto known = threads_.find(stop.thread);
    if (stop.question) {
      stops_.answer(*stop.question,
                    known != threads_.end() && known->second ? known->second->answer() : routines().stop);
      return;
    }
    if (stop.event() == PTRACE_EVENT_EXEC) {
      on_exec(tracee);
      return;
    }
    if (known == threads_.end()) {
      unclaimed_[stop.thread] = stop;
      return;
    }
    std::optional<Thread>& thread = known->second;
    if (stop.is_death()) {
      end(thread, std::nullopt);
      threads_.erase(known);
    } else if (!thread && stop.event() == 0) {
      tracee.command(PTRACE_CONT, stop.signal());
    } else if (stop.event() == 0) {
      thread->on_signal(stop.signal());
    } else if (stop.event() == PTRACE_EVENT_STOP && stop.signal() != SIGTRAP) {
      tracee.command(PTRACE_LISTEN);
    } else if (stop.event() == PTRACE_EVENT_EXIT) {
      end(thread, stop.last_registers);
    } else if (thread) {
      on_event(tracee, *thread, stop.event());
    } else {
      tracee.command(PTRACE_CONT);
    }
  }

  void on_event(Tracee tracee, Thread& thread, int event) {
    const Image& image = *thread.image();
    const std::uint64_t switches = image.switches;
    if (event == PTRACE_EVENT_SECCOMP) {
      thread.on_system_call();
    } else if (event != PTRACE_EVENT_STOP) {
      on_clone(tracee, thread);
    } else if (thread.is_behind()) {
      thread.catch_up();
    }
    if (image.switches != switches) {
      for (const auto& [id, other] : threads_) {
        if (other && other->is_behind()) {
          attempt([stopped = Tracee(id)] { stopped.command(PTRACE_INTERRUPT); });
        }
      }
    }
    resume(tracee, thread);
  }

  /// Any other stop cancels an interruption, so it is asked for until it comes.
  static void resume(Tracee tracee, const Thread& thread) {
    if (thread.is_behind()) {
      tracee.command(PTRACE_INTERRUPT);
    }
    tracee.command(PTRACE_CONT);
  }

  /// The thread now has its process's id, whichever it had before.
  void on_exec(Tracee tracee) {
    for (const pid_t id : {tracee.event_thread(), tracee.id()}) {
      end(threads_[id], std::nullopt);
      threads_.erase(id);
    }
    std::optional<Thread>& thread = threads_[tracee.id()];
    Registers registers = tracee.registers();
    auto space = AddressSpace::after_exec(tracee, stops_, registers, files_);
    const Part::Kind first = registers.rip == space->program_entry() ? Part::Kind::main : Part::Kind::startup;
    thread.emplace(tracee, stops_, new_image(std::move(space), tracee.id(), false), first);
    thread->start_program(registers);
    tracee.command(PTRACE_CONT);
  }

  void on_clone(Tracee tracee, Thread& parent) {
    const std::uint64_t flags = clone_flags(tracee, tracee.registers());
    const Tracee child(tracee.event_thread());
    if (auto early = unclaimed_.extract(child.id())) {
      if (early.mapped().event() != PTRACE_EVENT_STOP) {
        if (!early.mapped().is_death()) {
          threads_[child.id()];
        }
        return;
      }
      stops_.put_back(early.mapped());
    }
    std::optional<Thread>& thread = threads_[child.id()];
    attempt([&] {
      stops_.next_of(child.id());
      const Registers registers = child.registers();
      const bool is_thread = (flags & CLONE_THREAD) != 0;
      std::shared_ptr<Image> image = parent.image();
      if (!is_thread) {
        image = new_image((flags & CLONE_VM) != 0 ? image->space : image->space->copy_for(child, stops_),
                          child.id(), true);
      }
      thread.emplace(child, stops_, std::move(image), Part::Kind::main);
      thread->start_child(registers, is_thread ? nullptr : &parent);
      resume(child, *thread);
    });
  }

  std::shared_ptr<Image> new_image(std::shared_ptr<AddressSpace> space, pid_t process, bool forked) {
    return std::make_shared<Image>(
        Image{.space = std::move(space), .order = images_++, .process = process, .forked = forked});
  }

  void end(std::optional<Thread>& thread, const std::optional<Registers>& last) const {
    if (!thread) {
      return;
    }
    thread->end(last);
    if (Image& image = *thread->image(); image.ended_threads == image.threads) {
      write_image(results_, image.order, image.take_counts());
    }
    thread.reset();
  }

  CodeFiles files_;
  int results_;
  Stops stops_;
  /// Empty before the first exec, and from a thread's exit until its death is reported.
  std::map<pid_t, std::optional<Thread>> threads_;
  std::map<pid_t, Stop> unclaimed_;  ///< The last stop of each child whose parent has not yet reported it.
  std::uint64_t images_ = 0;
};

}  // namespace

bool start_tracing(pid_t program) {
  constexpr long options = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC |
                           PTRACE_O_TRACEEXIT | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                           PTRACE_O_TRACEVFORK;
  return ::ptrace(PTRACE_SEIZE, program, nullptr, options) == 0;
}

void trace_program(pid_t program, Descriptor questions, const CountOptions& options, int results,
                   const volatile std::sig_atomic_t& must_end) {
  Tracer(program, std::move(questions), options, results).run(must_end);
}

}  // namespace profgate::counter
