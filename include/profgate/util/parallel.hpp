#pragma once

#include <cstddef>
#include <functional>

namespace profgate {

/// Calls task(0) to task(count - 1) on up to PROFGATE_THREADS threads (default: one per core), counted over
/// all nested calls. If tasks throw, the lowest one's exception is rethrown, whatever the timing.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// For many small jobs: calls task(first, end) for ranges that cover 0 to `count`, each worth a thread.
void parallel_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task);

}  // namespace profgate
