// The fields of pprof's Profile message that profgate uses. Names are indexes into `strings`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "profgate/util/input.hpp"

namespace profgate::readers::stacks {

/// Records that others refer to by their `id`.
template <class Record>
struct PprofTable {
  std::vector<Record> records;  ///< Sorted by id.

  /// Null if there is none. Most writers number their records from 1.
  [[nodiscard]] const Record* find(std::uint64_t id) const {
    if (id - 1 < records.size() && records[id - 1].id == id) {
      return &records[id - 1];
    }
    const auto found = std::ranges::lower_bound(records, id, {}, &Record::id);
    return found != records.end() && found->id == id ? &*found : nullptr;
  }
};

/// Views into the file, which must outlive this.
struct PprofMessage {
  struct ValueType {
    std::uint64_t type = 0;
    std::uint64_t unit = 0;
  };
  struct Sample {
    std::vector<std::uint64_t> locations;  ///< Innermost first.
    std::vector<std::uint64_t> values;     ///< Signed numbers, in two's complement.
  };
  struct Line {
    std::uint64_t function = 0;
    std::uint64_t line = 0;
  };
  struct Mapping {
    std::uint64_t id = 0;
    std::uint64_t file = 0;
  };
  struct Location {
    std::uint64_t id = 0;
    std::uint64_t mapping = 0;
    std::size_t first_line = 0;  ///< In `lines`. Several mean inlining; the innermost is first.
    std::size_t line_count = 0;
  };
  struct Function {
    std::uint64_t id = 0;
    std::uint64_t name = 0;
    std::uint64_t system_name = 0;
    std::uint64_t file = 0;
    std::uint64_t line = 0;
  };

  std::vector<std::string_view> strings;
  std::vector<ValueType> sample_types;
  std::vector<std::string_view> samples;  ///< Still encoded; see decode_pprof_sample().
  PprofTable<Mapping> mappings;
  PprofTable<Location> locations;
  PprofTable<Function> functions;
  std::vector<Line> lines;
  ValueType period_type;
  std::uint64_t period = 0;
  std::uint64_t default_sample_type = 0;
  std::uint64_t drop_frames = 0;
  std::uint64_t keep_frames = 0;
};

[[nodiscard]] bool is_pprof_message(std::string_view content);
/// Checks the encoding, but not the ids and indexes.
[[nodiscard]] PprofMessage decode_pprof(const Input& file);
/// Overwrites `sample`, whose memory is used again.
void decode_pprof_sample(const Input& file, std::string_view encoded, PprofMessage::Sample& sample);

}  // namespace profgate::readers::stacks
