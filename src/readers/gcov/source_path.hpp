#pragma once

#include <string>
#include <string_view>

namespace profgate::readers::gcov {

/// One spelling for a source file, however each object named it: resolved against the compiler's `directory`
/// (which may be empty), with forward slashes and without "." or "..". The disk is not consulted.
[[nodiscard]] std::string source_path(std::string_view directory, std::string_view file);

}  // namespace profgate::readers::gcov
