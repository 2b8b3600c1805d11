// Learns which executable each process of a command ran, however short its life, by ptrace.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace profgate {

/// For a child that is about to exec. Forks, and returns in the new process. The old one closes `unwanted`,
/// writes the trace to `file`, and ends as the new one does. Where ptrace is forbidden, the trace is empty.
void continue_traced(const std::string& file, int unwanted);

/// Each process id's last executable. A process that forked and never called exec is absent.
[[nodiscard]] std::map<std::uint64_t, std::string> read_exec_trace(const std::string& file);

}  // namespace profgate
