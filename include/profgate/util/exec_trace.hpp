// Learns what each process of a command ran and cost, however short its life, by ptrace.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profgate {

/// One process's time in one executable: from a fork or an exec, to an exec or its end.
struct TracedProgram {
  std::uint64_t process = 0;
  std::string executable;
  bool forked = false;    ///< It began as a copy of its parent.
  bool replaced = false;  ///< It ended by calling exec.
  double cpu_seconds = 0;
  double peak_bytes = 0;  ///< 0 if it was replaced.
};

/// For a child that is about to exec. Forks, and returns in a new process, which is traced into `file`. The
/// old one closes `unwanted`, and ends as the new one does. Where ptrace is forbidden, the trace is empty.
/// A traced child of a -pg program starts with empty counts, instead of repeating its parent's.
void continue_traced(const std::string& file, int unwanted);

/// In the order of their ends.
[[nodiscard]] std::vector<TracedProgram> read_exec_trace(const std::string& file);

/// Empty if the process has ended.
[[nodiscard]] std::string executable_of(pid_t process);

/// Each of `programs` is an executable's whole path, or its file name.
[[nodiscard]] bool is_one_of(std::string_view executable, std::span<const std::string> programs);

}  // namespace profgate
