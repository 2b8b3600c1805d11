// Reads binary data with every bound checked.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "profgate/util/error.hpp"

namespace profgate {

/// Reading past the end throws an Error with the file and offset. The data and name must outlive the cursor.
class ByteCursor {
 public:
  ByteCursor(std::string_view data, std::string_view file, std::endian order = std::endian::little)
      : start_(data.begin()), rest_(data), file_(file), order_(order) {}

  void set_order(std::endian order) { order_ = order; }

  std::string_view bytes(std::size_t size) {
    if (size > rest_.size()) {
      throw_cut_short(file_, offset(), size, rest_.size());
    }
    const auto taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  /// A cursor over the next `size` bytes, which still reports offsets from the start of the file.
  ByteCursor slice(std::size_t size) {
    ByteCursor part(bytes(size), file_, order_);
    part.start_ = start_;
    return part;
  }

  std::uint8_t u8() { return integer<std::uint8_t>(); }
  std::uint16_t u16() { return integer<std::uint16_t>(); }
  std::uint32_t u32() { return integer<std::uint32_t>(); }
  std::uint64_t u64() { return integer<std::uint64_t>(); }
  /// `size` is 4 or 8.
  std::uint64_t word(std::size_t size) { return size == 4 ? u32() : u64(); }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] std::size_t offset() const { return static_cast<std::size_t>(rest_.begin() - start_); }
  [[nodiscard]] InputPosition position() const { return {.file = file_, .offset = offset()}; }

 private:
  template <class Integer>
  Integer integer() {
    Integer value{};
    std::memcpy(&value, bytes(sizeof value).begin(), sizeof value);
    return order_ == std::endian::native
               ? value
               : static_cast<Integer>(__builtin_bswap64(value) >> (64 - 8 * sizeof value));
  }
  /// Static, so that a cursor can stay in registers.
  [[noreturn]] static void throw_cut_short(std::string_view file, std::size_t offset, std::size_t wanted,
                                           std::size_t found);

  std::string_view::const_iterator start_;
  std::string_view rest_;
  std::string_view file_;
  std::endian order_;
};

}  // namespace profgate
