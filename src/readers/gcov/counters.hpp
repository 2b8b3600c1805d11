// The arc counters of one .gcda file, by function.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "readers/gcov/flow.hpp"
#include "readers/gcov/records.hpp"

namespace profgate::readers::gcov {

/// Both files must outlive it.
class Counters {
 public:
  Counters(const Input& data, const Input& notes);

  /// How many processes added to the file.
  [[nodiscard]] std::uint64_t runs() const { return runs_; }
  /// Sets the counts of the arcs that are off the spanning tree; a function with no record keeps its zeros.
  void fill(const FunctionRecord& function, std::span<Arc> arcs);
  /// Throws if the file has a function that fill() was never asked for.
  void require_all_used() const;

 private:
  using Key = std::array<std::uint32_t, 3>;  ///< The ident and both checksums.
  struct Entry {
    Key key{};
    std::uint32_t twins_used = 0;  ///< Idents are hashes and may repeat; counted on the first of equal keys.
    Record counters{};
  };
  [[noreturn]] void throw_mismatch(std::string_view detail) const;

  const Input* data_;
  const Input* notes_;
  std::vector<Entry> entries_;  ///< Sorted by key.
  std::size_t used_ = 0;
  std::uint64_t runs_ = 0;
};

}  // namespace profgate::readers::gcov
