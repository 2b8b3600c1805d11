// A radix sort, since the library's stable sort is far slower on a large profile's many equal counts.
#include "profgate/util/ranking.hpp"

#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace profgate {
namespace {

/// Rises as the value falls.
std::uint64_t falling_key(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // Makes -0 into 0.
  return value < 0 ? bits : ~bits << 1U >> 1U;
}

}  // namespace

std::vector<std::uint32_t> largest_first(std::span<const double> values) {
  std::uint64_t varying_bits = 0;
  for (const double value : values) {
    varying_bits |= falling_key(value) ^ falling_key(values.front());
  }
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::uint32_t> sorted(values.size());
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if ((varying_bits >> shift & 0xffU) == 0) {
      continue;
    }
    const auto digit = [shift](double value) { return falling_key(value) >> shift & 0xffU; };
    std::array<std::uint32_t, 256> starts{};
    for (const double value : values) {
      ++starts[digit(value)];
    }
    std::uint32_t start = 0;
    for (std::uint32_t& count : starts) {
      start += std::exchange(count, start);
    }
    for (const std::uint32_t index : order) {
      sorted[starts[digit(values[index])]++] = index;
    }
    order.swap(sorted);
  }
  return order;
}

}  // namespace profgate
