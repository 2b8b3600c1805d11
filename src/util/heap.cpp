#include "profgate/util/heap.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <new>

namespace profgate {
namespace {

/// The most that glibc can be told to take from a heap. Larger blocks get mappings of their own.
constexpr int largest_heap_block = 32 << 20;

/// A thread takes over the heap of one that has ended, so only the first few bring a new one.
std::atomic<int> thread_heaps_to_prepare = 0;

/// Grows this thread's heap by so many blocks, which take no memory until they are used.
template <std::size_t count>
void grow_heap_with_huge_pages() {
  constexpr std::size_t size = largest_heap_block - (1 << 20);  // Two fit in a thread's heap of 64 MiB.
  const auto page = static_cast<std::uintptr_t>(::getpagesize());
  std::array<std::unique_ptr<char[]>, count> blocks;  // NOLINT(*-avoid-c-arrays)
  for (auto& block : blocks) {
    block.reset(new (std::nothrow) char[size]);
    if (block) {
      const auto into_page = reinterpret_cast<std::uintptr_t>(block.get()) % page;
      ::madvise(block.get() - into_page, size + into_page, MADV_HUGEPAGE);
    }
  }
}

}  // namespace

void prefer_huge_pages() {
  rlimit space{};
  // A sanitizer's allocator declines mallopt.
  if (::getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur == RLIM_INFINITY &&
      ::mallopt(M_MMAP_THRESHOLD, largest_heap_block) == 1) {
    ::mallopt(M_TRIM_THRESHOLD, 8 * largest_heap_block);
    grow_heap_with_huge_pages<4>();
    thread_heaps_to_prepare = 4;
  }
}

void prepare_thread_heap() {
  if (thread_heaps_to_prepare > 0 && thread_heaps_to_prepare-- > 0) {
    grow_heap_with_huge_pages<2>();
  }
}

}  // namespace profgate
