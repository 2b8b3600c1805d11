// Finds out whether two commands can run at once without disturbing each other.
#pragma once

#include "profgate/util/process.hpp"

namespace profgate::record {

/// Runs the command once. True if it succeeded, and all that it did was to read files, compute and print:
/// it wrote no file, took no lock and used no socket. It is ended before the first such act takes effect, so
/// it leaves nothing half done. False also where the system cannot tell.
[[nodiscard]] bool is_free_of_side_effects(ProcessRequest request);

}  // namespace profgate::record
