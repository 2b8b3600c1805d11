#include "preload/agent.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "preload/real_clock.hpp"

// The counter's markers. Their bodies differ, so that no compiler folds them into one.
extern "C" {
[[gnu::visibility("default"), gnu::noinline]] void profgate_mark_begin() { asm volatile("" : : "r"(1)); }
[[gnu::visibility("default"), gnu::noinline]] void profgate_mark_pause() { asm volatile("" : : "r"(2)); }
[[gnu::visibility("default"), gnu::noinline]] void profgate_mark_resume() { asm volatile("" : : "r"(3)); }
[[gnu::visibility("default"), gnu::noinline]] void profgate_mark_end() { asm volatile("" : : "r"(4)); }
}

namespace profgate::preload {
namespace {

Board* shared_board = nullptr;

enum class CallgrindRequest : std::uintptr_t { toggle_collection = 0x43540002, dump = 0x43540003 };

/// Valgrind's client request: instructions that change nothing, but which valgrind recognises.
[[gnu::always_inline]] inline void ask_callgrind(CallgrindRequest request, const char* text = nullptr) {
  [[maybe_unused]] const std::array<std::uintptr_t, 6> words{static_cast<std::uintptr_t>(request),
                                                             reinterpret_cast<std::uintptr_t>(text)};
#if defined(__x86_64__)
  asm volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
               :
               : "a"(words.data())
               : "rdx", "cc", "memory");
#elif defined(__aarch64__)
  asm volatile(
      "mov x4, %0; ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61; "
      "orr x10, x10, x10"
      :
      : "r"(words.data())
      : "x3", "x4", "cc", "memory");
#endif
}

/// What the kernel says of a thread's time off the processor.
struct Waits {
  std::int64_t queued;  ///< Nanoseconds spent waiting for a processor.
  std::int64_t sleeps;  ///< How often it gave the processor up.
};

// 7645771 120433 12: nanoseconds on a processor, nanoseconds waiting for one, and turns.
Waits read_waits() {
  const int saved_errno = errno;
  std::array<char, 96> text{};
  if (const int file = ::open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC); file >= 0) {
    text[std::max<ssize_t>(0, ::read(file, text.data(), text.size() - 1))] = '\0';
    ::close(file);
  }
  std::int64_t queued = 0;
  for (const char* next = std::ranges::find(text, ' '); next != text.end() && next[1] >= '0'; ++next) {
    queued = queued * 10 + (next[1] - '0');
  }
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  errno = saved_errno;
  return {queued, usage.ru_nvcsw};
}

class ThreadClock {
 public:
  /// For the end of a stretch.
  Reading read() {
    const std::int64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    const std::int64_t wall = read_clock(CLOCK_MONOTONIC);
    const std::int64_t away = (wall - last_.wall) - (cpu - last_.cpu);
    asked_ = away > least_absence;
    if (asked_) {
      const Waits now = read_waits();
      last_.blocked +=
          now.sleeps > waits_.sleeps ? std::max<std::int64_t>(0, away - (now.queued - waits_.queued)) : 0;
      waits_ = now;
    }
    return last_ = {cpu, last_.blocked, wall};
  }

  /// For the start of one, which must not hold the cost of asking the kernel.
  Reading read_last() {
    const Reading first = read();
    return asked_ ? read() : first;
  }

 private:
  /// In nanoseconds. Asking the kernel why a thread was away takes about as long.
  static constexpr std::int64_t least_absence = 10'000;

  Reading last_;
  Waits waits_;
  bool asked_;
};

thread_local ThreadClock thread_clock;

[[gnu::constructor]] void attach() {
  const char* path = std::getenv(board_variable);
  const int file = path ? ::open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) {
    return;
  }
  void* memory = ::mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ::close(file);
  if (memory == MAP_FAILED) {
    return;
  }
  shared_board = static_cast<Board*>(memory);
  constexpr std::array attachers{attach_google_benchmark, attach_catch2, attach_regions};
  if (attachers[static_cast<std::size_t>(shared_board->head.framework)]()) {
    shared_board->head.attached = true;
  }
  errno = 0;
}

}  // namespace

Board& board() { return *shared_board; }

Entry& entry_at(std::uint64_t number) {
  static Entry spare;
  return number < board_capacity ? shared_board->entries[number] : spare;
}

BoardLock::BoardLock() {
  while (std::atomic_ref(shared_board->head.lock).exchange(true, std::memory_order_acquire)) {
    ::sched_yield();
  }
}

BoardLock::~BoardLock() { std::atomic_ref(shared_board->head.lock).store(false, std::memory_order_release); }

void Stopwatch::start(Entry& entry) {
  const bool begins = entry.wanted && !begun_;
  add(entry.starts, 1);
  add(entry.parts, begins ? 1 : 0);
  const Reading now = thread_clock.read_last();
  add(entry.paused, begun_ ? (now.cpu - last_.cpu) + (now.blocked - last_.blocked) : 0);
  last_ = now;
  running_ = true;
  if (entry.wanted) {
    begun_ = true;
    ask_callgrind(CallgrindRequest::toggle_collection);
    (begins ? profgate_mark_begin : profgate_mark_resume)();
  }
}

void Stopwatch::stop(Entry& entry) {
  if (entry.wanted) {
    profgate_mark_pause();
    ask_callgrind(CallgrindRequest::toggle_collection);
  }
  const Reading now = thread_clock.read();
  add(entry.cpu, now.cpu - last_.cpu);
  add(entry.blocked, now.blocked - last_.blocked);
  add(entry.wall, now.wall - last_.wall);
  add(entry.stops, 1);
  last_ = now;
  running_ = false;
}

void Stopwatch::finish() {
  if (begun_) {
    profgate_mark_end();
  }
  *this = {};
}

void dump_counts(std::uint64_t number) {
  std::array<char, 24> text{};
  std::snprintf(text.data(), text.size(), "%lu", static_cast<unsigned long>(number));
  ask_callgrind(CallgrindRequest::dump, text.data());
}

}  // namespace profgate::preload
