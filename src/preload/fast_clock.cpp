// Makes time pass faster for a program. One that loops for a set time then does less work; any other does
// the same.
#include <sys/time.h>

#include <array>
#include <atomic>

#include "preload/real_clock.hpp"

namespace profgate::preload {
namespace {

constexpr std::int64_t clock_speed = 16;

timespec timespec_of(std::int64_t nanoseconds) {
  return {nanoseconds / nanoseconds_per_second, nanoseconds % nanoseconds_per_second};
}

/// Where the clock stood when it was first read, which is `now` if it has not been.
std::int64_t origin_of(clockid_t clock, std::int64_t now) {
  static std::array<std::atomic<std::int64_t>, 16> origins;
  thread_local std::int64_t thread_origin = 0;
  if (clock == CLOCK_THREAD_CPUTIME_ID) {
    return thread_origin = thread_origin == 0 ? now : thread_origin;
  }
  std::int64_t origin = 0;
  if (clock < 0 || clock >= std::ssize(origins) || origins[clock].compare_exchange_strong(origin, now)) {
    return now;
  }
  return origin;
}

int read_fast(clockid_t clock, timespec* time) {
  const int result = real_clock_gettime(clock, time);
  if (result == 0) {
    const std::int64_t origin = origin_of(clock, nanoseconds_of(*time));
    *time = timespec_of(origin + (nanoseconds_of(*time) - origin) * clock_speed);
  }
  return result;
}

timespec fast_time(clockid_t clock) {
  timespec time{};
  read_fast(clock, &time);
  return time;
}

int sleep_fast(const timespec& length, timespec* left) {
  const timespec shorter{
      length.tv_sec / clock_speed,
      (length.tv_sec % clock_speed * nanoseconds_per_second + length.tv_nsec) / clock_speed};
  return static_cast<int>(::syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &shorter, left));
}

int set_fast_timer(int which, itimerval timer, itimerval* old) {
  for (timeval* time : {&timer.it_value, &timer.it_interval}) {
    const std::int64_t microseconds =
        (time->tv_sec * 1'000'000 + time->tv_usec + clock_speed - 1) / clock_speed;
    *time = {microseconds / 1'000'000, microseconds % 1'000'000};
  }
  return static_cast<int>(::syscall(SYS_setitimer, which, &timer, old));
}

}  // namespace
}  // namespace profgate::preload

using namespace profgate::preload;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept { return read_fast(clock, time); }

int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  const timespec now = fast_time(CLOCK_REALTIME);
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

time_t time(time_t* copy) noexcept {
  const time_t now = fast_time(CLOCK_REALTIME).tv_sec;
  return copy ? *copy = now : now;
}

clock_t clock() noexcept {
  return nanoseconds_of(fast_time(CLOCK_PROCESS_CPUTIME_ID)) / (nanoseconds_per_second / CLOCKS_PER_SEC);
}

int nanosleep(const timespec* length, timespec* left) { return sleep_fast(*length, left); }

int usleep(useconds_t length) { return sleep_fast(timespec_of(std::int64_t{length} * 1000), nullptr); }

unsigned sleep(unsigned seconds) { return sleep_fast({seconds, 0}, nullptr) == 0 ? 0 : 1; }

int setitimer(int which, const itimerval* timer, itimerval* old) noexcept {
  return set_fast_timer(which, *timer, old);
}

unsigned alarm(unsigned seconds) noexcept {
  set_fast_timer(ITIMER_REAL, {{}, {seconds, 0}}, nullptr);
  return 0;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
