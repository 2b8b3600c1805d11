#pragma once

#include "profgate/model/profile.hpp"

namespace profgate::history {

/// Gives the profile's functions the ids that they have in `base`, with new ones in the gaps, and sorts its
/// edges. One function more or less would otherwise shift the ids in every edge and stack, and leave little
/// for a delta to share.
void align_functions(Profile& profile, const Profile& base);

}  // namespace profgate::history
