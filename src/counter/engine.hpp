// What the part for one kind of processor must provide.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>

#include "profgate/counter/counter.hpp"
#include "profgate/util/descriptor.hpp"

namespace profgate::counter {

/// In the program's process, before it is traced: makes it stop at the system calls that the counter must
/// see. Gives the filter's listener, or none where the system has none to spare. Nothing, with errno set, if
/// the system refuses the filter.
[[nodiscard]] std::optional<Descriptor> install_filter();

/// False, with errno set, if the system refuses.
[[nodiscard]] bool start_tracing(pid_t program);

/// Counts the program from its next exec, and all that it starts, until none of it is left. Writes each image
/// to `results`. Once a signal has set `must_end`, kills what is left. Throws if the program is unsupported.
void trace_program(pid_t program, Descriptor questions, const CountOptions& options, int results,
                   const volatile std::sig_atomic_t& must_end);

}  // namespace profgate::counter
