// Files for the fuzz targets to start from and to work in.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/targets.hpp"

namespace profgate::fuzz {

/// Divides an input that stands for several files.
inline constexpr std::string_view next_part = "<next>";

/// Exactly `count` parts: missing ones are empty, and the last takes the rest. Each is a copy, so that ASan
/// sees a read past its end.
[[nodiscard]] Inputs parts_of(std::string_view bytes, std::size_t count);
[[nodiscard]] std::string joined(const Inputs& parts);

/// Sorted; empty if there is no such folder.
[[nodiscard]] std::vector<std::string> paths_under(const std::string& folder, std::string_view ending = {});
/// Unpacked, if it is gzipped.
[[nodiscard]] std::string content_of(const std::string& path);
[[nodiscard]] Inputs contents_under(const std::string& folder, std::string_view ending);
/// Every fixture that is wanted, the shortest first.
[[nodiscard]] Inputs fixtures_where(const std::function<bool(std::string_view)>& is_wanted);

/// A path in a folder that lasts as long as the process.
[[nodiscard]] std::string scratch_path(std::string_view name);
/// Writes the file at scratch_path(name), and returns that.
std::string scratch_file(std::string_view name, std::string_view bytes);

}  // namespace profgate::fuzz
