// A forked child's gmon file repeats everything that its parent had recorded before the fork.
#pragma once

#include <span>
#include <vector>

#include "readers/gmon/records.hpp"

namespace profgate::readers::gmon {

/// Of these files of one executable, those of each run: a process, then those that look like its children.
[[nodiscard]] std::vector<std::vector<std::size_t>> find_families(std::span<const Records> processes);

/// Takes out of a child what it shares with its parent: all its samples, and the arcs whose counts are
/// equal. Where both went on calling through an arc, the part before the fork cannot be told, and stays.
void drop_inherited_records(Records& child, const Records& parent);

}  // namespace profgate::readers::gmon
