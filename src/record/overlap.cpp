#include "record/overlap.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "profgate/util/command.hpp"
#include "profgate/util/parallel.hpp"

namespace profgate::record {

bool gain_by_overlap(const ProcessUsage& first, const ProcessUsage& second) {
  constexpr double least_seconds = 0.02;
  const auto processors = [](const ProcessUsage& run) {
    return std::round(run.cpu_seconds / run.elapsed_seconds);
  };
  const auto memory = static_cast<double>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  return std::min(first.elapsed_seconds, second.elapsed_seconds) >= least_seconds &&
         processors(first) + processors(second) <= std::thread::hardware_concurrency() &&
         first.peak_bytes + second.peak_bytes < memory / 4;
}

bool succeeds_on_both_sides(const std::function<void(std::size_t)>& work) {
  try {
#ifdef __SANITIZE_ADDRESS__
    // Unlike glibc's, GCC's sanitizing allocator stays locked in a child that is forked while another thread
    // allocates, so a tracer could hang.
    work(0);
    work(1);
#else
    parallel_for(2, work);
#endif
    return true;
  } catch (const CommandFailed&) {
    return false;
  }
}

}  // namespace profgate::record
