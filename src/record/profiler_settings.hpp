// What the runs under every profiler share.
#pragma once

namespace profgate::record {

/// What a profiler may need to start and to write its file.
inline constexpr double profiler_start_seconds = 10;

/// Unsetting this variable keeps valgrind and perf off the network.
inline constexpr const char* no_symbol_downloads = "DEBUGINFOD_URLS";

}  // namespace profgate::record
