#include "profgate/util/elapsed_clock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>
#include <utility>

#include "profgate/util/descriptor.hpp"
#include "profgate/util/exec_trace.hpp"
#include "profgate/util/text.hpp"

namespace profgate {
namespace {

/// Off the beat of the kernel's tick, and of a program's round timeouts.
constexpr double least_sample_interval = 0.0013;
/// Of a lone thread the kernel's counts tell all, and samples need only notice that another has started.
constexpr double longest_lone_interval = 0.0103;
constexpr double lone_interval_share = 0.1;  ///< Of the time so far.
/// Sampling takes at most this share of one processor, however many threads there are.
constexpr double sampling_share = 0.05;

/// Empty if the thread has gone.
std::string read_proc_file(const std::string& path) {
  std::array<char, 4096> buffer;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto size = file ? ::read(file.get(), buffer.data(), buffer.size()) : 0;
  return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

// 7645771 120433 12: nanoseconds on a processor, nanoseconds waiting for one, and turns.
std::pair<double, double> ran_and_queued(const std::string& thread) {
  const std::string text = read_proc_file(thread + "/schedstat");
  char* rest = nullptr;
  const double ran = std::strtod(text.c_str(), &rest);
  return {ran / 1e9, std::strtod(rest, nullptr) / 1e9};
}

// 4721 (my app) R 4720 ...
char thread_state(const std::string& thread) {
  const std::string text = read_proc_file(thread + "/stat");
  const auto name_end = text.rfind(") ");
  return name_end == std::string::npos ? 'Z' : text[name_end + 2];
}

/// A thread that is stopped for its tracer would run if profgate let it.
bool is_runnable(char state) { return state == 'R' || state == 't'; }

bool sleeps_on_timer(const std::string& thread) {
  const long call = std::strtol(read_proc_file(thread + "/syscall").c_str(), nullptr, 10);
  return call == SYS_nanosleep || call == SYS_clock_nanosleep;
}

/// 0 if the clock's process has gone.
double seconds_of(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double own_cpu_seconds() { return seconds_of(CLOCK_THREAD_CPUTIME_ID); }

/// Threads that have ended included.
double cpu_seconds_of_process(pid_t process) {
  clockid_t clock{};
  return ::clock_getcpuclockid(process, &clock) == 0 ? seconds_of(clock) : 0;
}

}  // namespace

double own_queued_seconds() { return ran_and_queued("/proc/thread-self").second; }

struct ElapsedClock::Moment {
  struct Threads {
    int alive = 0;
    int runnable = 0;
    int on_timer = 0;
  };
  Threads watched;
  Threads others;
  cpu_set_t processors{};  ///< Those that the watched, runnable threads may use.
};

ElapsedClock::ElapsedClock(std::vector<std::string> only) : only_(std::move(only)) {}

double ElapsedClock::seconds_since_start() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

double ElapsedClock::seconds_to_next_sample() const { return next_sample_at_ - seconds_since_start(); }

void ElapsedClock::read_times(const std::string& folder, char state, double interval, Moment& moment) {
  const bool runnable = is_runnable(state);
  const auto id = static_cast<pid_t>(parse_u64(base_name(folder)).value_or(0));
  Thread& thread = threads_[id];
  if (const auto [ran, queued] = ran_and_queued(folder); ran + queued > thread.ran + thread.queued) {
    thread = {
        .ran = ran, .queued = queued, .uncounted = runnable ? interval / 2 : 0, .traced = thread.traced};
  } else if (runnable) {
    (state == 't' ? thread.traced : thread.uncounted) += interval;
  }
  if (cpu_set_t allowed; runnable && ::sched_getaffinity(id, sizeof allowed, &allowed) == 0) {
    CPU_OR(&moment.processors, &moment.processors, &allowed);
  }
}

void ElapsedClock::look_at(pid_t process, double interval, Moment& moment, std::vector<pid_t>& children) {
  const std::string program = executable_of(process);
  const bool is_watched = only_.empty() || is_one_of(program, only_);
  Moment::Threads& tally = is_watched ? moment.watched : moment.others;
  const int alive_before = moment.watched.alive;
  const double ran_before = cpu_seconds_of_process(process);
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/task", process), gone), end;
       entry != end; entry.increment(gone)) {
    const std::string& folder = entry->path().native();
    const char state = thread_state(folder);
    tally.alive += state != 'Z' ? 1 : 0;
    tally.runnable += is_runnable(state) ? 1 : 0;
    tally.on_timer += !only_.empty() && state == 'S' && sleeps_on_timer(folder) ? 1 : 0;
    for (const std::string list = read_proc_file(folder + "/children"); const auto child : split(list, ' ')) {
      if (const auto id = parse_u64(child)) {
        children.push_back(static_cast<pid_t>(*id));
      }
    }
    if (is_watched) {
      read_times(folder, state, interval, moment);
    }
  }
  const int threads = program.empty() ? 0 : moment.watched.alive - alive_before;
  if (threads > 0) {
    programs_.insert(program);
  }
  // What its first thread did not run was run by others, though they may have come and gone unseen.
  constexpr double rounding = 1e-6;
  const double first_ran = threads == 1 ? threads_[process].ran : 0;
  if (threads > 1 || (first_ran > 0 && ran_before > first_ran + rounding)) {
    threaded_programs_.insert(program);
  }
}

void ElapsedClock::sample(std::vector<pid_t> processes) {
  const double cpu_before = own_cpu_seconds();
  const double now = seconds_since_start();
  const double interval = now - std::exchange(sampled_at_, now);
  Moment moment;
  for (std::size_t i = 0; i < processes.size(); ++i) {  // The list grows.
    look_at(processes[i], interval, moment, processes);
  }
  const auto& [watched, others, processors] = moment;
  if (watched.runnable > 0) {
    busy_ += interval;
    runnable_ += interval * watched.runnable;
    usable_ += interval * std::clamp(CPU_COUNT(&processors), 1, watched.runnable);
  } else if (watched.on_timer > 0 || (watched.alive > 0 && others.runnable + others.on_timer == 0)) {
    blocked_ += interval;
  }
  const bool is_lone = only_.empty() && threads_.size() == 1 && threaded_programs_.empty();
  next_sample_at_ =
      now + std::max({least_sample_interval, (own_cpu_seconds() - cpu_before) / sampling_share,
                      is_lone ? std::min(longest_lone_interval, now * lone_interval_share) : 0});
}

ElapsedParts ElapsedClock::parts(double cpu_seconds) const {
  double ran = 0;
  double wanted = 0;
  for (const auto& [id, thread] : threads_) {
    ran += thread.ran;
    wanted += thread.ran + thread.queued + thread.uncounted + thread.traced;
  }
  ran = std::max(ran, cpu_seconds);
  const double overlap = busy_ > 0 ? runnable_ / busy_ : 1;
  const double blocked = only_.empty() ? sampled_at_ - std::max(wanted, ran) / overlap : blocked_;
  return {.blocked_seconds = std::max(0.0, blocked - left_out_),
          .cpu_seconds = ran,
          .parallelism = busy_ > 0 ? usable_ / busy_ : 1};
}

}  // namespace profgate
