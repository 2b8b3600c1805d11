// Writes files whole or not at all.
#pragma once

#include <string>
#include <string_view>

namespace profgate {

/// Writes everything to an open descriptor, or throws an Error that calls it `name`.
void write_all(int descriptor, std::string_view bytes, std::string_view name);

/// Replaces the file atomically, creating missing folders, following a link and keeping permissions. On an
/// error the old file is untouched. A device or a pipe is written in place.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace profgate
