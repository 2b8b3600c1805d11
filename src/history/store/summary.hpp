// The part of a run that a trend reads: each profiler's main cost by function, and the process's usage.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profgate/model/evidence.hpp"

namespace profgate::history {

/// Costs are the mean of the repetitions.
struct SummaryTable {
  std::string tool;  ///< Empty for the process's usage, which has one nameless row.
  std::string event;
  std::string unit;
  bool exact = false;
  bool cut_short = false;
  std::vector<std::string_view> symbols;
  std::vector<std::string_view> files;  ///< Without folders, which differ between checkouts.
  std::vector<double> costs;
};

[[nodiscard]] std::string encode_summary(const Evidence& evidence);
/// The names point into `bytes`. Throws, naming `path`, if they are malformed.
[[nodiscard]] std::vector<SummaryTable> decode_summary(std::string_view bytes, std::string_view path);

}  // namespace profgate::history
