// Huge pages would save more faults. But a virtual machine may give its free ones back to the host, and the
// first use of one then costs several times as much as small pages do.
#include "profgate/util/heap.hpp"

#include <malloc.h>
#include <sys/resource.h>

namespace profgate {

void keep_freed_memory() {
  constexpr int largest_block = 32 << 20;  // glibc's limit. Larger ones get mappings of their own.
  if (rlimit space{}; ::getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur == RLIM_INFINITY) {
    ::mallopt(M_MMAP_THRESHOLD, largest_block);
    ::mallopt(M_TOP_PAD, 2 * largest_block);
    ::mallopt(M_TRIM_THRESHOLD, 4 * largest_block);
  }
}

}  // namespace profgate
