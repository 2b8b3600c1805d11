// The C library's clock_gettime, for a library that stands in for it.
#pragma once

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <ctime>

#pragma weak dlsym  // Before glibc 2.34, only a program that links libdl has it.

namespace profgate::preload {

inline constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

inline int real_clock_gettime(clockid_t clock, timespec* time) {
  static int (*next)(clockid_t, timespec*) = nullptr;
  if (next == nullptr && &dlsym != nullptr) {
    next = reinterpret_cast<decltype(next)>(::dlsym(RTLD_NEXT, "clock_gettime"));
  }
  return next ? next(clock, time) : static_cast<int>(::syscall(SYS_clock_gettime, clock, time));
}

inline std::int64_t nanoseconds_of(const timespec& time) {
  return time.tv_sec * nanoseconds_per_second + time.tv_nsec;
}

inline std::int64_t read_clock(clockid_t clock) {
  timespec time{};
  real_clock_gettime(clock, &time);
  return nanoseconds_of(time);
}

}  // namespace profgate::preload
