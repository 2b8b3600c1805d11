// Runs long work, and shows how far it has come.
#pragma once

#include <functional>

#include "profgate/record/run_context.hpp"

namespace profgate::cli {

/// Calls `work` with Ctrl-C deferred and with progress shown. If a command fails, shows the end of its
/// output.
void with_run_context(const std::function<void(RunContext&)>& work);

}  // namespace profgate::cli
