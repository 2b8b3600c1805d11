// Finds out where, when and from which commit a recording is made.
#pragma once

#include <string>

#include "profgate/model/evidence.hpp"
#include "profgate/record/recorder.hpp"

namespace profgate {

/// What this machine and the git repository around the command's folder say about a recording made now.
[[nodiscard]] Provenance provenance_of(const Subject& subject);

/// Whether git tracks a file that differs from HEAD, around the folder (or the current one, if it is empty).
/// The rules file and a history store do not count.
[[nodiscard]] bool has_uncommitted_edits(const std::string& folder);

}  // namespace profgate
