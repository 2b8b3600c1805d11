// Turns Ctrl-C into an exception, so that destructors end children and remove temporary files.
#pragma once

namespace profgate {

/// From now on SIGINT, SIGTERM and SIGHUP only set a flag, unless they are being ignored.
void defer_interrupts();

[[nodiscard]] bool interrupted();
void throw_if_interrupted();

}  // namespace profgate
