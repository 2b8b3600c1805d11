// Starts the program as run_process always does, and beside it a process that traces it.
#include "profgate/counter/counter.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "counter/engine.hpp"
#include "counter/results_file.hpp"
#include "profgate/util/descriptor.hpp"
#include "profgate/util/descriptor_message.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/heap.hpp"

namespace profgate::counter {

#ifdef __x86_64__

namespace {

volatile std::sig_atomic_t tracer_must_end = 0;

/// From the program's process to the tracer, before the filter's listener. The tracer answers with one byte
/// once it is tracing.
struct Greeting {
  int filter_error = 0;
  pid_t program = 0;
  int randomised = 0;
};

bool greet_tracer(int socket, pid_t tracer) {
  ::prctl(PR_SET_PTRACER, tracer);  // Where Yama is in force, only an ancestor may trace without this.
  const auto persona = static_cast<unsigned>(::personality(0xffffffff));
  const std::optional<Descriptor> listener = install_filter();
  const Greeting greeting{.filter_error = listener ? 0 : errno,
                          .program = ::getpid(),
                          .randomised = ::personality(persona | ADDR_NO_RANDOMIZE) < 0 ? 1 : 0};
  char answer = 0;
  return ::send(socket, &greeting, sizeof greeting, MSG_NOSIGNAL) > 0 &&
         send_descriptor(socket, listener ? listener->get() : -1) && ::recv(socket, &answer, 1, 0) > 0;
}

/// The tracer never calls exec, so it would hold open the pipes of commands that other threads are starting.
void close_all_but(int socket, int results) {
  std::vector<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    numbers.push_back(std::stoi(entry.path().filename()));
  }
  for (const int number : numbers) {
    if (number != socket && number != results && number != STDERR_FILENO) {
      ::close(number);
    }
  }
}

void prepare_tracer(int socket, int results) {
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  struct sigaction action{};
  action.sa_handler = [](int) { tracer_must_end = 1; };
  ::sigaction(SIGUSR1, &action, nullptr);
  ::sigprocmask(SIG_SETMASK, &action.sa_mask, nullptr);
  close_all_but(socket, results);
  keep_freed_memory();
  rlimit files{};  // It holds a file or two for each thread.
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

/// When this process ends, the kernel kills whatever it still traces.
[[noreturn]] void be_tracer(int socket, int results, const CountOptions& options) noexcept {
  Greeting greeting;
  std::string unsupported;
  try {
    prepare_tracer(socket, results);
    if (::recv(socket, &greeting, sizeof greeting, 0) > 0) {
      Descriptor questions = receive_descriptor(socket);
      errno = greeting.filter_error;
      if (greeting.filter_error != 0 || !start_tracing(greeting.program)) {
        throw error_from_errno(greeting.filter_error != 0 ? "this system refuses seccomp filters"
                                                          : "this system refuses ptrace");
      }
      ::send(socket, "", 1, MSG_NOSIGNAL);
      trace_program(greeting.program, std::move(questions), options, results, tracer_must_end);
    }
  } catch (const std::exception& error) {
    unsupported = error.what();
  }
  try {
    write_ending(results, unsupported, greeting.randomised != 0);
  } catch (const std::exception&) {
    ::_exit(1);
  }
  ::_exit(0);
}

class TracerProcess {
 public:
  TracerProcess(int results, const CountOptions& options) {
    std::array<int, 2> ends{};
    if (results < 0 || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw error_from_errno("cannot start the counter");
    }
    socket_ = Descriptor(ends[0]);
    const Descriptor far_end(ends[1]);
    id_ = ::fork();
    if (id_ < 0) {
      throw error_from_errno("cannot start the counter");
    }
    if (id_ == 0) {
      be_tracer(far_end.get(), results, options);
    }
  }
  TracerProcess(const TracerProcess&) = delete;
  TracerProcess& operator=(const TracerProcess&) = delete;
  ~TracerProcess() {
    if (id_ > 0) {
      ::kill(id_, SIGKILL);
      reap();
    }
  }

  [[nodiscard]] bool greet() const { return greet_tracer(socket_.get(), id_); }

  /// Waits for the results to be written, and returns the tracer's CPU seconds.
  double finish() {
    ::shutdown(socket_.get(), SHUT_WR);
    // It ends by itself, unless a daemon is left. A signal just before it waits would go unseen, so repeat
    // it.
    for (pollfd ended{.fd = socket_.get()}; ::poll(&ended, 1, 20) <= 0;) {
      ::kill(id_, SIGUSR1);
    }
    const rusage usage = reap();
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  }

 private:
  rusage reap() {
    rusage usage{};
    while (::wait4(id_, nullptr, 0, &usage) < 0 && errno == EINTR) {
    }
    id_ = 0;
    return usage;
  }

  Descriptor socket_;
  pid_t id_ = 0;
};

}  // namespace

bool available() { return true; }

CountedRun run_counted(ProcessRequest request, const CountOptions& options,
                       const std::function<bool()>& cancelled) {
  const Descriptor results(::memfd_create("counts", MFD_CLOEXEC));
  TracerProcess tracer(results.get(), options);
  request.before_exec = [&] { return tracer.greet(); };
  ProcessResult process = run_process(request, cancelled);
  process.status.cpu_seconds += tracer.finish();
  CountedRun run = read_results(results.get());
  run.process = std::move(process);
  return run;
}

#else

bool available() { return false; }

CountedRun run_counted(ProcessRequest /*request*/, const CountOptions& /*options*/,
                       const std::function<bool()>& /*cancelled*/) {
  return {.unsupported = "it has no translator for this processor"};
}

#endif

}  // namespace profgate::counter
