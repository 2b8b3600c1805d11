// Takes a comparison's baseline from a history store.
#pragma once

#include <string>

#include "profgate/history/store.hpp"

namespace profgate {

/// `given` if it is a stored run's commit or tag; else the commit that git takes it for, if any.
[[nodiscard]] std::string stored_name(const StoreListing& listing, const std::string& given);

/// The stored runs of exactly `commit` (or a unique prefix of it) for the candidate's workload and, where
/// there is a choice, its machine. Throws if there are none: another commit never stands in.
[[nodiscard]] Evidence load_stored_baseline(const std::string& store, const StoreListing& listing,
                                            const std::string& commit, const Evidence& candidate);

}  // namespace profgate
