// The agent runs inside the measured program. It sets each benchmark's iterations, times the timed part, and
// marks that part for the counter and for callgrind. It changes tables of virtual functions, and no code.
#pragma once

#include <atomic>
#include <cstdint>

#include "preload/board.hpp"

namespace profgate::preload {

[[nodiscard]] Board& board();
/// The entry with that number, or a spare one that nobody reads if the board is full.
[[nodiscard]] Entry& entry_at(std::uint64_t number);

/// Each is false if the process does not hold that framework.
bool attach_google_benchmark();
bool attach_catch2();
bool attach_regions();

inline void add(std::uint64_t& sum, std::int64_t amount) {
  std::atomic_ref(sum).fetch_add(static_cast<std::uint64_t>(amount), std::memory_order_relaxed);
}

/// Excludes the other threads and processes.
class BoardLock {
 public:
  BoardLock();
  BoardLock(const BoardLock&) = delete;
  BoardLock& operator=(const BoardLock&) = delete;
  ~BoardLock();
};

/// The calling thread's running totals, in nanoseconds.
struct Reading {
  std::int64_t cpu;
  std::int64_t blocked;
  std::int64_t wall;
};

/// One thread's share of one benchmark. All zero at first.
class Stopwatch {
 public:
  void start(Entry& entry);
  void stop(Entry& entry);
  /// Call after the last stop().
  void finish();
  [[nodiscard]] bool is_running() const { return running_; }

 private:
  Reading last_;
  bool running_;
  bool begun_;
};

/// Makes callgrind write what it has collected, under the entry's number.
void dump_counts(std::uint64_t number);

}  // namespace profgate::preload
