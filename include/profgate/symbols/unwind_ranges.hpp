// Where functions begin and end in a file that does not name them.
#pragma once

#include "profgate/symbols/executable.hpp"

namespace profgate {

/// A nameless function for each entry of the unwind table. Empty if the table is missing.
[[nodiscard]] FunctionTable unwind_ranges(const Executable& executable);

}  // namespace profgate
