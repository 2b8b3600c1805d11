// The names of a store's folders and files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace profgate::history {

/// One path component that is safe on any file system. Different names give different folders.
[[nodiscard]] std::string folder_name(std::string_view name);
/// "20260314T020000Z", which starts a run's file name and sorts as the dates do.
[[nodiscard]] std::string date_stamp(std::int64_t date);
/// False only if the file's name and folder show that it is not a run of `workload` from `date` or later.
[[nodiscard]] bool may_be_run_since(const std::string& path, std::string_view workload, std::int64_t date);
/// The name of the workload's folder that holds the file.
[[nodiscard]] std::string workload_folder(const std::string& path);

}  // namespace profgate::history
