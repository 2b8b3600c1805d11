// Clears the gprof counts that a forked process has inherited.
#pragma once

#include <sys/types.h>

namespace profgate {

/// `process` is stopped for its tracer, and shares no memory with its parent. False if it has no such counts.
bool reset_gmon_counts(pid_t process);

}  // namespace profgate
