#pragma once

#include "profgate/model/evidence.hpp"
#include "profgate/record/recorder.hpp"

namespace profgate {

/// What this machine and the git repository around the command's folder say about a recording made now.
[[nodiscard]] Provenance provenance_of(const Subject& subject);

}  // namespace profgate
