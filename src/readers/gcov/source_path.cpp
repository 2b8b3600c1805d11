#include "readers/gcov/source_path.hpp"

#include <algorithm>
#include <filesystem>

namespace profgate::readers::gcov {

std::string source_path(std::string_view directory, std::string_view file) {
  const bool has_drive = file.size() > 2 && file[1] == ':';
  const bool stands_alone = directory.empty() || file.empty() || has_drive || file.starts_with('/') ||
                            file.starts_with('<');  // "<built-in>", "<stdin>"
  std::string path = stands_alone ? std::string(file) : std::string(directory).append("/").append(file);
  std::ranges::replace(path, '\\', '/');
  return std::filesystem::path(std::move(path)).lexically_normal().string();
}

}  // namespace profgate::readers::gcov
