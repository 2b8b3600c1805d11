// Tells whether two runs printed the same, without keeping what they printed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace profgate {

/// A hash of one stream, however it is cut into pieces. It leaves out what differs between two runs that did
/// the same: durations, rates, times of day, addresses, and the given paths. Digests are stored, so a change
/// to what is left out makes older snapshots seem to print something else.
class OutputDigest {
 public:
  explicit OutputDigest(std::vector<std::string> paths = {});

  void add(std::string_view text);
  /// Call once, at the end of the stream.
  [[nodiscard]] std::uint64_t finish();

 private:
  void add_lines(std::string lines);

  std::vector<std::string> paths_;  ///< The longest first.
  std::string open_line_;
  std::uint64_t hash_ = 0;
  std::size_t hashed_bytes_ = 0;
  std::uint64_t line_count_ = 0;
};

}  // namespace profgate
