// Lists the records of a binary profile file, one by one, without interpreting them.
#pragma once

#include <string>

#include "profgate/readers/load.hpp"
#include "profgate/util/input.hpp"

namespace profgate {

struct DumpOptions {
  bool contents = false;      ///< Each record's payload.
  bool positions = false;     ///< Each record's offset.
  bool working_sets = false;  ///< How few counters make up each share of the total.
  ReadOptions read;
};

/// Appends to `out`. On a damaged file it throws, and `out` holds the records before the damage.
void dump_records(const Input& file, const DumpOptions& options, std::string& out);

}  // namespace profgate
