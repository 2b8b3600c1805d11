// The one operation behind every way of combining profiles.
#pragma once

#include <cstddef>
#include <span>

#include "profgate/model/profile.hpp"

namespace profgate {

/// Adds every table of `from` to `into`, except the functions themselves: function f becomes `target[f]`, or
/// is dropped for no_function, and run r is added to run `first_run + r`. Both have the same metrics.
/// `names` has the strings of `from`, and may be the pool of `into`.
void transfer_tables(Profile& into, const Profile& from, const StringPool& names,
                     std::span<const FunctionId> target, std::size_t first_run);

}  // namespace profgate
