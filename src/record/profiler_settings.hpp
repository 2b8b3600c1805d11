// What the runs under every profiler share.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "profgate/counter/counter.hpp"
#include "profgate/record/recorder.hpp"

namespace profgate::record {

/// What a profiler may need to start and to write its file.
inline constexpr double profiler_start_seconds = 10;

/// Unsetting this variable keeps valgrind and perf off the network.
inline constexpr const char* no_symbol_downloads = "DEBUGINFOD_URLS";

/// Throws unless this machine has the counter, valgrind or perf.
void require_installed(Tool profiler);

/// How long a command may take when it is counted; 0, for no limit, if `native_seconds` is.
[[nodiscard]] double counting_timeout(double native_seconds);
/// Gives the request the earlier of its two limits, where 0 is none. True if that is `limit_seconds`.
bool limit_counting(ProcessRequest& request, double limit_seconds);

/// What goes before a command, for callgrind to write into `folder`.
[[nodiscard]] std::vector<std::string> callgrind_words(const std::filesystem::path& folder,
                                                       const std::vector<std::string>& options);

/// Each throws unless the run succeeded. `label` names the command.
void require_counted(const counter::CountedRun& run, const std::string& label);
void require_success_under_callgrind(const ProcessResult& result, const std::string& label);

}  // namespace profgate::record
