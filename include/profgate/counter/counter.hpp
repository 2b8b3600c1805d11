// Runs an unmodified program and counts its instructions. docs/counter.md explains how.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/counter/counts.hpp"
#include "profgate/symbols/executable.hpp"
#include "profgate/util/process.hpp"

namespace profgate::counter {

/// A function that switches the calling thread's counts to or from a region. Its own cost stays outside:
/// `begin` and `resume` act when it returns, `pause` and `end` when it is entered. Threads that reach no
/// marker, as in a pool, count towards a region while it runs; of several, towards the one that began first.
struct Marker {
  enum class Action { begin, end, pause, resume };

  std::string symbol;  ///< Mangled; looked for in the executable and in every library.
  Action action = Action::begin;
};

struct CountOptions {
  std::vector<Marker> markers;
  /// Which libraries are not the user's own code, for Call::charged. Called in a forked process.
  std::function<bool(std::string_view path)> is_system_library = is_in_system_folder;
};

struct CountedRun {
  ProcessResult process;  ///< Its CPU time includes the counter's own.
  /// If not empty, there are no counts, the program may have been ended early, and this completes "the
  /// counter cannot run this program: ...".
  std::string unsupported;
  std::vector<ImageCounts> images;  ///< In the order in which they began.
  /// The system refused to turn address randomisation off, so counts may vary a little.
  bool randomised = false;
};

/// Whether this build has a counter for this processor. The system may still refuse it; a run then says so.
[[nodiscard]] bool available();

/// As run_process, and throws as it does. Processes that outlive the command are ended, and keep their
/// counts. Several threads may call this at once. The request must not ask for an exec trace.
[[nodiscard]] CountedRun run_counted(ProcessRequest request, const CountOptions& options = {},
                                     const std::function<bool()>& cancelled = {});

}  // namespace profgate::counter
