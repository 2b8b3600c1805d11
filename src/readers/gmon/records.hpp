// The records of a gmon file, in any of its layouts. They hold addresses only.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "profgate/util/input.hpp"

namespace profgate::readers::gmon {

enum class Dialect { gnu, bsd44, old_bsd };

struct Layout {
  Dialect dialect = Dialect::gnu;
  std::size_t pointer_size = 8;
  std::endian order = std::endian::little;
};

struct Bin {
  std::uint32_t index;
  std::uint32_t samples;
};

struct Histogram {
  std::size_t offset = 0;
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::uint32_t bin_count = 0;
  std::uint32_t rate = 0;  ///< Samples for each unit.
  std::string_view unit;
  std::vector<Bin> bins;  ///< Those with samples, in order.

  /// The first address that the runtime counts in a bin; `index` may be bin_count.
  [[nodiscard]] std::uint64_t bin_start(std::uint32_t index) const;
};

struct Arc {
  std::uint64_t from;  ///< The return address in the caller, rounded down.
  std::uint64_t self;  ///< The return address of the callee's call to mcount.
  std::uint64_t count;
};

/// Views into the file, which must outlive this.
struct Records {
  std::string_view file;
  Layout layout;
  std::vector<Histogram> histograms;  ///< At least one.
  std::vector<Arc> arcs;

  [[nodiscard]] std::uint64_t low() const;
  [[nodiscard]] std::uint64_t high() const;
  [[nodiscard]] std::uint64_t samples() const;
};

/// Nothing if the content is no gmon file.
[[nodiscard]] std::optional<Layout> detect_layout(std::string_view content);

/// Throws if the file is damaged; `records` then holds what came before the damage. `arc_offsets`, if given,
/// gets each arc's place in the file.
void read_records(const Input& file, Records& records, std::vector<std::size_t>* arc_offsets = nullptr);

}  // namespace profgate::readers::gmon
