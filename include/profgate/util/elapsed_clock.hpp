// How long a command would have taken, had it had the machine to itself.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace profgate {

/// Elapsed time is `blocked_seconds` plus the CPU time divided by `parallelism`. Waiting for a processor that
/// another program holds is in neither part.
struct ElapsedParts {
  double blocked_seconds = 0;  ///< While no thread wanted a processor.
  double cpu_seconds = 0;      ///< Until the command's end, so without what left-over processes did later.
  double parallelism = 1;      ///< How many processors it could use, on average, while it wanted any.
};

/// Watches a command's threads through /proc. The kernel counts how long each thread wanted a processor, but
/// not how those times overlap. The samples tell that, and cover threads that end between two readings.
class ElapsedClock {
 public:
  /// Starts now. With `only` (see is_one_of), it watches those programs, and leaves out the time in which
  /// they wait for the command's other processes.
  explicit ElapsedClock(std::vector<std::string> only);

  [[nodiscard]] double seconds_to_next_sample() const;
  /// Looks at these processes and their descendants.
  void sample(std::vector<pid_t> processes);
  /// Time in which the command was waiting for profgate.
  void leave_out(double seconds) { left_out_ += seconds; }
  /// The parts up to the last sample. `cpu_seconds` is that of the processes that have been waited for.
  [[nodiscard]] ElapsedParts parts(double cpu_seconds) const;
  [[nodiscard]] double seconds_since_start() const;
  /// The watched executables that a sample found running, and those that had several threads.
  [[nodiscard]] const std::set<std::string>& programs() const { return programs_; }
  [[nodiscard]] const std::set<std::string>& threaded_programs() const { return threaded_programs_; }

 private:
  struct Thread {
    double ran = 0;
    double queued = 0;
    double uncounted = 0;  ///< How long it was seen runnable since the kernel last updated those two.
    double traced = 0;     ///< How long it was seen stopped for its tracer.
  };
  struct Moment;

  void read_times(const std::string& folder, char state, double interval, Moment& moment);
  void look_at(pid_t process, double interval, Moment& moment, std::vector<pid_t>& children);

  std::vector<std::string> only_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double sampled_at_ = 0;
  double next_sample_at_ = 0;
  std::map<pid_t, Thread> threads_;
  std::set<std::string> programs_;
  std::set<std::string> threaded_programs_;
  double left_out_ = 0;
  // Integrals over the samples, in seconds.
  double busy_ = 0;      ///< Of 1 where any thread was runnable.
  double runnable_ = 0;  ///< Of the number of runnable threads.
  double usable_ = 0;    ///< Of that number, up to the number of their processors.
  double blocked_ = 0;   ///< Of 1 where the programs of `only_` were blocked by their own doing.
};

/// How long the calling thread has waited for a processor so far.
[[nodiscard]] double own_queued_seconds();

}  // namespace profgate
