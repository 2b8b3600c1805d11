// vbcc's mon.out: one record for each function, with no header. A record is the name, ended by a NUL and
// padded to a multiple of 4 bytes, then words for calls, total microseconds and, since 2010, self
// microseconds.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "profgate/util/error.hpp"
#include "profgate/util/input.hpp"

namespace profgate::readers::vbcc {

struct Record {
  std::size_t offset = 0;
  std::string_view name;
  std::uint64_t calls = 0;
  std::uint64_t total = 0;
  std::uint64_t self = 0;
};

struct MonoutFile {
  std::size_t word_size = 4;
  bool has_self = false;
  std::endian order = std::endian::big;
  std::vector<Record> records;
  std::size_t end = 0;  ///< Of the last whole record.
};

/// Nothing marks the layout or the byte order, so this takes the layout that gets furthest, and the order
/// that gives likelier figures.
[[nodiscard]] MonoutFile parse_monout(std::string_view content, std::optional<std::endian> order);

/// Throws unless the records fill the file.
void require_whole(const MonoutFile& parsed, const Input& file);

}  // namespace profgate::readers::vbcc
