// Finds the counts that gcov and gprof get wrong without a sign: across forks, execs and threads.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "profgate/model/profile.hpp"
#include "profgate/util/exec_trace.hpp"

namespace profgate::record {

/// Whether a fork or an exec in one of these programs could spoil the profile, which a trace would show.
[[nodiscard]] bool may_lose_track(const Profile& profile, const std::set<std::string>& programs);

/// What the traced processes did to a profile of one run of them.
[[nodiscard]] std::optional<Defect> process_defect(const Profile& profile,
                                                   std::span<const TracedProgram> trace);

/// For gcov's counts, if they differ between runs and one of the programs lets its threads race on them.
[[nodiscard]] std::optional<Defect> race_defect(const Profile& profile,
                                                const std::set<std::string>& threaded_programs);

}  // namespace profgate::record
