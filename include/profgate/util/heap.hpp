// Makes large profiles cheaper to hold: with small pages, a fifth of a comparison goes on page faults.
#pragma once

namespace profgate {

/// From now on freed memory is kept for reuse, and the heap asks for huge pages. That enlarges the process,
/// so it is not for one that measures programs (see Launcher). Does nothing under a limit on address space.
/// Call it before starting a thread.
void prefer_huge_pages();

/// Extends prefer_huge_pages(), if it is in force, to the heap of a thread that has just started.
void prepare_thread_heap();

}  // namespace profgate
