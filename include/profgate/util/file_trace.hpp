// Learns which files a command and all its processes used, by ptrace.
#pragma once

#include <optional>
#include <set>
#include <string>

namespace profgate {

/// Paths are absolute and spelled as the command spelled them. They need not exist.
struct FileTrace {
  std::set<std::string> opened;     ///< For reading, or to be run.
  std::set<std::string> looked_up;  ///< By stat, access or readlink.
  std::set<std::string> listed;     ///< Folders whose entries were read.
  std::set<std::string> written;
  /// It used the network or a server, so there are inputs that no path shows.
  bool has_unseen_inputs = false;
  /// It ran a debugger, a leak checker or a setuid program, none of which works under ptrace.
  bool was_disturbed = false;
};

/// For a child that is about to exec. Forks, and returns in the new process. The old one closes `unwanted`,
/// traces the new one into `file`, and ends as it does.
void continue_with_file_trace(const std::string& file, int unwanted);

/// Nothing if the command was not traced to its end, as where ptrace is forbidden.
[[nodiscard]] std::optional<FileTrace> read_file_trace(const std::string& file);

}  // namespace profgate
