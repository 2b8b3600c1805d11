// Tells repeated runs from the processes of one run, which no profile format records.
#pragma once

#include <string_view>
#include <vector>

#include "profgate/model/profile.hpp"
#include "profgate/readers/load.hpp"

namespace profgate::readers {

/// Processes that did the same job repeat each other, and those that did different jobs are added up: three
/// parents and six workers are three runs. With ReadOptions::one_run, all are added up.
/// Each profile has one run. `commands` has the command of each, if the format tells it.
[[nodiscard]] Profile combine_processes(std::vector<Profile> processes, const ReadOptions& options,
                                        std::vector<std::string_view> commands = {});

}  // namespace profgate::readers
