// The arc counters of one .gcda file, by function.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "readers/gcov/flow.hpp"
#include "readers/gcov/records.hpp"

namespace profgate::readers::gcov {

/// One function's counters, still encoded.
struct CounterValues {
  std::string_view bytes;
  std::size_t omitted_zeros = 0;

  bool operator==(const CounterValues&) const = default;
};

/// Both files must outlive it.
class Counters {
 public:
  Counters(const Input& data, const Input& notes);

  /// How many processes added to the file.
  [[nodiscard]] std::uint64_t runs() const { return runs_; }
  /// Nothing if the function has no record, as when it never ran.
  std::optional<CounterValues> take(const FunctionRecord& function);
  /// Sets the counts of the arcs that are off the spanning tree.
  void fill(const FunctionRecord& function, const CounterValues& values, std::span<Arc> arcs) const;
  /// Throws if the file has a function that was never taken.
  void require_all_used() const;

 private:
  using Key = std::array<std::uint32_t, 3>;  ///< The ident and both checksums.
  static constexpr std::uint32_t no_entry = UINT32_MAX;
  struct Entry {
    Key key{};
    std::uint32_t next_twin = no_entry;  ///< Idents are hashes, so a key may come again.
    bool is_used = false;
    CounterValues values{};
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      return std::size_t{key[0]} << 32U ^ key[1] ^ std::size_t{key[2]} << 16U;
    }
  };
  /// The first with this key; null if there is none.
  Entry* find_unused(const Key& key);
  [[noreturn]] void throw_mismatch(std::string_view detail) const;

  const Input* data_;
  const Input* notes_;
  std::endian order_ = std::endian::little;
  std::vector<Entry> entries_;
  std::size_t first_unused_ = 0;
  boost::unordered_flat_map<Key, std::uint32_t, KeyHash> index_;  ///< Made on first use.
  std::uint64_t runs_ = 0;
};

}  // namespace profgate::readers::gcov
