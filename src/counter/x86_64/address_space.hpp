// Puts the counter's memory into a process.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "counter/x86_64/code_cache.hpp"
#include "counter/x86_64/sheet.hpp"
#include "counter/x86_64/tracee.hpp"

namespace profgate::counter {

/// Shared by the threads of a process, and by a child of vfork until its exec. Each function that takes
/// `stops` may inject system calls, so the caller must set the thread's registers afterwards.
class AddressSpace {
 public:
  /// For a thread that has just made an exec. Moves its stack pointer to a place that does not depend on the
  /// size of the environment.
  [[nodiscard]] static std::shared_ptr<AddressSpace> after_exec(Tracee thread, Stops& stops,
                                                                Registers& registers, CodeFiles& files);
  /// For the child of a fork.
  [[nodiscard]] std::shared_ptr<AddressSpace> copy_for(Tracee child, Stops& stops) const;

  explicit AddressSpace(CodeCache cache, std::uint64_t program_entry)
      : cache_(std::move(cache)), program_entry_(program_entry) {}

  [[nodiscard]] CodeCache& cache() { return cache_; }
  [[nodiscard]] Translation& translation() { return cache_.translation(); }
  /// Where the executable starts, after any dynamic loader.
  [[nodiscard]] std::uint64_t program_entry() const { return program_entry_; }
  [[nodiscard]] bool overlaps_own_memory(std::uint64_t start, std::uint64_t end) const;

  [[nodiscard]] Sheet take_sheet(Tracee thread, Stops& stops);
  /// It must be as new.
  void give_back(Sheet sheet) { spare_sheets_.push_back(std::move(sheet)); }

 private:
  CodeCache cache_;
  std::uint64_t program_entry_;
  std::vector<Sheet> spare_sheets_;
  std::vector<std::uint64_t> sheet_addresses_;
};

}  // namespace profgate::counter
