// Finds the notes that belong to each data file, and which data files make up one run.
#pragma once

#include <optional>
#include <vector>

#include "readers/format.hpp"

namespace profgate::readers::gcov {

struct ObjectFiles {
  Input notes;
  std::optional<Input> data;
};

/// Every data file with its notes, then the request's notes that have no data. The notes of a data file have
/// its stamp and, among those, the longest end of its path. Throws if there are none.
[[nodiscard]] std::vector<ObjectFiles> pair_files(const ReadRequest& request);

/// One list for each run, if the data files are whole copies of one tree under different folders; else a
/// single list.
[[nodiscard]] std::vector<std::vector<ObjectFiles>> split_into_runs(std::vector<ObjectFiles> objects);

}  // namespace profgate::readers::gcov
