#pragma once

#include "history/store/summary.hpp"

namespace profgate::history {

/// Gives the profile's functions the ids that they have in `base`; new ones fill the gaps. One function more
/// or less would otherwise shift the ids in every edge and stack, and leave little for a delta to share.
void align_functions(Profile& profile, const SummaryTable& base);

}  // namespace profgate::history
