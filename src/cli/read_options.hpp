#pragma once

#include "cli/options.hpp"
#include "profgate/readers/load.hpp"

namespace profgate::cli {

/// Adds --exe and --byte-order, which every command that reads a profile has.
void add_read_options(Options& options, ReadOptions& target);

}  // namespace profgate::cli
