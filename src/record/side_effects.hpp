// Finds out whether two commands can run at once without disturbing each other.
#pragma once

#include <filesystem>

#include "profgate/util/process.hpp"

namespace profgate::record {

/// Runs the command once. Throws CommandFailed unless it succeeded, and all that it did was to read files,
/// compute and print: outside `scratch`, it wrote no file and took no lock, and it used no socket. It is
/// ended before the first such act takes effect, so it leaves nothing half done. Throws also where the system
/// cannot tell.
ProcessResult run_without_side_effects(ProcessRequest request, const std::filesystem::path& scratch);

}  // namespace profgate::record
