// Charges the records of one executable's gmon files to its functions.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "profgate/model/profile.hpp"
#include "profgate/symbols/executable.hpp"
#include "readers/gmon/records.hpp"

namespace profgate::readers::gmon {

/// Functions are indexes into the executable's table. Costs are in the metric's unit.
struct Tally {
  struct Row {
    std::uint32_t function;
    std::int64_t calls;
    double cost;
  };

  Metric metric;
  std::vector<std::vector<Row>> runs;     ///< The functions with calls or samples, in address order.
  std::vector<Edge> edges;                ///< Sorted.
  std::map<std::uint64_t, double> spots;  ///< The cost at each sampled address.
  std::int64_t library_calls = 0;
  double samples = 0;
  double homeless_samples = 0;  ///< Those in no function.
};

/// The records must fit the executable. Throws if they measure something else than the earlier ones.
void add_run(Tally& tally, const Records& records, const Executable& executable);

/// As add_run, but adds the records to the last run.
void add_process(Tally& tally, const Records& records, const Executable& executable);

/// Names the functions, and finds their files and lines.
[[nodiscard]] Profile make_profile(const Tally& tally, const Executable& executable, std::string_view object);

}  // namespace profgate::readers::gmon
