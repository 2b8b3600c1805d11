#include "history/store/names.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "profgate/util/dates.hpp"
#include "profgate/util/hash.hpp"
#include "profgate/util/text.hpp"

namespace profgate::history {

std::string folder_name(std::string_view name) {
  constexpr std::size_t longest = 40;
  std::string safe;
  for (const char c : lower_case(name.substr(0, longest))) {
    if (is_digit(c) || (c >= 'a' && c <= 'z') || c == '_') {
      safe += c;
    } else if (!safe.empty() && !safe.ends_with('-')) {
      safe += '-';
    }
  }
  if (safe == name) {
    return name.empty() ? "unknown" : safe;
  }
  return fmt::format("{}_{:08x}", safe, static_cast<std::uint32_t>(stable_hash(name)));
}

std::string date_stamp(std::int64_t date) {
  std::string stamp = format_moment(date);
  std::erase_if(stamp, [](char c) { return c == '-' || c == ':'; });
  return stamp;
}

std::string workload_folder(const std::string& path) {
  return std::filesystem::absolute(path).lexically_normal().parent_path().parent_path().filename();
}

bool may_be_run_since(const std::string& path, std::string_view workload, std::int64_t date) {
  const std::string stamp = date_stamp(date);
  const auto start = base_name(path).substr(0, stamp.size());
  const bool is_dated = start.size() == stamp.size() && start.ends_with('Z') && is_digit(start.front());
  return !is_dated || (start >= stamp && workload_folder(path) == folder_name(workload));
}

}  // namespace profgate::history
