// Reads the lines of callgrind and cachegrind files.
#pragma once

#include <span>
#include <string_view>

#include "profgate/model/profile.hpp"
#include "profgate/util/input.hpp"

namespace profgate::readers::callgrind {

/// "pid" for "pid: 12"; empty if the line is not one that comes before a part's costs.
[[nodiscard]] std::string_view header_key(std::string_view line);

/// A comment, one of Valgrind's messages ("==12== ..."), or the rule that Xdebug puts between profiles.
[[nodiscard]] inline bool is_remark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("==");
}

/// Adds up every part of every file into one run. Throws if a part is cut short or contradicts its totals.
/// If the programs that it names are still those that ran, functions that were inlined get their own costs.
[[nodiscard]] Profile parse_process(std::span<const Input* const> files, bool programs_are_current);

}  // namespace profgate::readers::callgrind
