// Runs other programs. No shell is involved, so every word stays data.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "profgate/util/elapsed_clock.hpp"

namespace profgate {

struct ProcessRequest {
  std::vector<std::string> words;  ///< The program, looked up in PATH, and its arguments.
  std::string folder;              ///< Empty for the current one.
  /// Changes to profgate's own environment: "NAME=value" sets, and "NAME" unsets.
  std::vector<std::string> environment;
  std::string input = "/dev/null";  ///< Opened afresh as its standard input.
  double timeout_seconds = 0;       ///< 0 for none.
  bool capture = false;             ///< Keep all of its standard output, apart from the log.
  /// If set, a file that gets the executable of each of its processes; see read_exec_trace.
  std::string exec_trace;
  std::string file_trace;  ///< If set, a file that gets the paths that it used; see read_file_trace.
  /// Called in the new process just before its exec, which is given up if this fails. Not through a Launcher.
  std::function<bool()> before_exec;
  bool measured = false;               ///< Find its elapsed time and the digest of its output.
  std::vector<std::string> only;       ///< As for ElapsedClock.
  std::vector<std::string> own_paths;  ///< As for OutputDigest.
};

struct ProcessResult {
  enum class Ending { exited, killed, timed_out, not_started };
  struct Status {
    Ending ending = Ending::exited;
    int code = 0;               ///< The exit status, the signal, or errno.
    bool outlived = false;      ///< Some processes were still there when the first one ended.
    bool left_running = false;  ///< It left processes behind, which were ended.
    double cpu_seconds = 0;     ///< User and system time, its children included.
    double peak_bytes = 0;      ///< Of its largest process; never below the caller's size (see Launcher).
    ElapsedParts elapsed;       ///< If measured; up to the end of its first process.
    std::uint64_t output_digest = 0;  ///< If measured, never 0.
  };

  Status status;
  std::string output;                 ///< Its standard output, if captured.
  std::string log;                    ///< The last few kilobytes of whatever else it wrote.
  std::vector<std::string> programs;  ///< If measured; see ElapsedClock.
  std::vector<std::string> threaded_programs;

  [[nodiscard]] bool succeeded() const { return status.ending == Ending::exited && status.code == 0; }
  /// Completes "the command ...": "exited with status 3".
  [[nodiscard]] std::string describe_ending() const;
};

/// Runs the program in a session of its own, and waits until nothing of it is left. Once `cancelled` says
/// so, the program is ended. If profgate is interrupted, it is ended too, and this throws.
[[nodiscard]] ProcessResult run_process(const ProcessRequest& request,
                                        const std::function<bool()>& cancelled = {});

/// A short command's standard output without its last newline; nothing if it failed or is not installed.
[[nodiscard]] std::optional<std::string> capture_output(std::vector<std::string> words,
                                                        const std::string& folder = {});

}  // namespace profgate
