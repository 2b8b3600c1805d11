#include "fuzz/fixtures.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "profgate/util/input.hpp"
#include "profgate/util/temporary_folder.hpp"
#include "profgate/util/text.hpp"

namespace profgate::fuzz {

Inputs parts_of(std::string_view bytes, std::size_t count) {
  Inputs parts;
  while (parts.size() + 1 < count) {
    const std::size_t size = parts.emplace_back(bytes.substr(0, bytes.find(next_part))).size();
    bytes.remove_prefix(std::min(bytes.size(), size + next_part.size()));
  }
  parts.emplace_back(bytes);
  return parts;
}

std::string joined(const Inputs& parts) { return join(parts, next_part); }

std::vector<std::string> paths_under(const std::string& folder, std::string_view ending) {
  std::vector<std::string> paths;
  std::error_code missing;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, missing)) {
    if (entry.is_regular_file() && entry.path().native().ends_with(ending)) {
      paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::string content_of(const std::string& path) { return std::string(Input::open(path).content()); }

Inputs contents_under(const std::string& folder, std::string_view ending) {
  Inputs contents = paths_under(folder, ending);
  std::ranges::transform(contents, contents.begin(), content_of);
  return contents;
}

Inputs fixtures_where(const std::function<bool(std::string_view)>& is_wanted) {
  Inputs wanted;
  for (const std::string& path : paths_under("data")) {
    if (!path.starts_with("data/fuzz/") && is_wanted(Input::open(path).content())) {
      wanted.push_back(content_of(path));
    }
  }
  std::ranges::sort(wanted, {}, [](std::string_view bytes) { return std::pair(bytes.size(), bytes); });
  return wanted;
}

std::string scratch_path(std::string_view name) {
  static const TemporaryFolder folder;
  return folder.path() / name;
}

std::string scratch_file(std::string_view name, std::string_view bytes) {
  const std::filesystem::path path = scratch_path(name);
  std::filesystem::create_directories(path.parent_path());
  std::filesystem::remove(path);  // Truncating a file makes some file systems flush it.
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  file << bytes;
  file.close();
  return path;
}

}  // namespace profgate::fuzz
