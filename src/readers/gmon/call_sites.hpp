// Finds the functions at the two ends of an arc.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "profgate/symbols/executable.hpp"
#include "readers/gmon/records.hpp"

namespace profgate::readers::gmon {

/// Whether an x86 call instruction ends at `address`. True where the file cannot tell.
[[nodiscard]] bool may_follow_call(const Executable& executable, std::uint64_t address);

/// Whether `gprof -s` wrote the file, whose arcs then hold the starts of functions.
[[nodiscard]] bool is_summed(const Records& records, const Executable& executable);

/// The runtime rounds a return address down by up to 15 bytes, often into the function before the caller.
class CallerFinder {
 public:
  CallerFinder(const Records& records, const Executable& executable);

  [[nodiscard]] std::optional<std::uint32_t> caller(const Arc& arc, std::uint32_t callee) const;

 private:
  [[nodiscard]] std::uint64_t earliest_return(std::uint32_t function) const;
  [[nodiscard]] int likelihood(std::uint32_t function, const Arc& arc, std::uint32_t callee) const;

  const Executable& executable_;
  std::uint64_t slot_size_;
  /// [function]: where its call to mcount returns, which is before any other call; 0 if it was not called.
  std::vector<std::uint64_t> entered_at_;
};

}  // namespace profgate::readers::gmon
