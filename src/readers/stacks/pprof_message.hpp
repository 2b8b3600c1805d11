// The fields of pprof's Profile message that profgate uses. Names are indexes into `strings`.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "profgate/util/input.hpp"

namespace profgate::readers::stacks {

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
  struct Location {
    std::uint64_t mapping = 0;
    std::vector<Line> lines;  ///< Several mean inlining; innermost first.
  };
  struct Function {
    std::uint64_t name = 0;
    std::uint64_t system_name = 0;
    std::uint64_t file = 0;
    std::uint64_t line = 0;
  };

  std::vector<std::string_view> strings;
  std::vector<ValueType> sample_types;
  std::vector<Sample> samples;
  std::unordered_map<std::uint64_t, std::uint64_t> mapping_files;
  std::unordered_map<std::uint64_t, Location> locations;
  std::unordered_map<std::uint64_t, Function> functions;
  ValueType period_type;
  std::uint64_t period = 0;
  std::uint64_t default_sample_type = 0;
  std::uint64_t drop_frames = 0;
  std::uint64_t keep_frames = 0;
};

[[nodiscard]] bool is_pprof_message(std::string_view content);
/// Checks the encoding, but not the ids and indexes.
[[nodiscard]] PprofMessage decode_pprof(const Input& file);

}  // namespace profgate::readers::stacks
