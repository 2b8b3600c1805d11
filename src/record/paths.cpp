#include "record/paths.hpp"

#include <algorithm>

#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate::record {

namespace fs = std::filesystem;

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

bool is_kernel_file(const fs::path& path) {
  return is_within(path, "/proc") || is_within(path, "/sys") || is_within(path, "/dev");
}

bool is_present(const fs::path& path) {
  std::error_code unusable;
  return fs::exists(fs::symlink_status(path, unusable));
}

std::set<fs::path> paths_within(const std::set<std::string>& paths, const fs::path& folder) {
  std::set<fs::path> within;
  for (const fs::path path : paths) {
    std::error_code missing;
    for (const fs::path& spelling : {path.lexically_normal(), fs::canonical(path, missing)}) {
      if (is_within(spelling, folder)) {
        within.insert(spelling.lexically_relative(folder));
      }
    }
  }
  return within;
}

std::string first_few(const std::vector<std::string>& paths) {
  std::vector<std::string> shown;
  std::ranges::transform(first_items(paths, 3), std::back_inserter(shown), as_code);
  return join(shown, ", ") + (paths.size() > shown.size() ? " and more" : "");
}

}  // namespace profgate::record
