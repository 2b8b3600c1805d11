#pragma once

namespace profgate {

/// From now on the heap grows in large steps, and keeps freed memory for reuse, which saves a third of a
/// large comparison's page faults. That enlarges the process, so it is not for one that measures programs
/// (see Launcher). Does nothing under a limit on address space.
void keep_freed_memory();

}  // namespace profgate
