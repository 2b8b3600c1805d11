// What an ELF file holds, for telling how it was built.
#pragma once

#include <functional>
#include <set>
#include <string>

namespace profgate {

/// Its symbols, defined or imported, without their versions. Empty if it is no sound ELF file.
[[nodiscard]] std::set<std::string, std::less<>> symbol_names(const std::string& path);

/// The code and data that get loaded, without notes such as the build id. Empty if it is no sound ELF file.
[[nodiscard]] std::string loaded_bytes(const std::string& path);

}  // namespace profgate
