// What can be told about how an instrumented program was built, which its profile does not say.
#pragma once

#include <set>
#include <string>

#include "profgate/model/profile.hpp"

namespace profgate::record {

/// `programs` are the executables that ran. Fills in the profile's units, sources_digest and code_bytes.
/// The last is of `command` alone, since a brief process that it starts is not always seen.
void add_build_facts(Profile& profile, const std::set<std::string>& programs, const std::string& command);

}  // namespace profgate::record
