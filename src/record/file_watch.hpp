// Learns what other processes do to files, by inotify.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <vector>

#include "profgate/util/descriptor.hpp"

namespace profgate::record {

class FileWatch {
 public:
  FileWatch();

  /// `events` is an inotify mask. False if the file is missing, or the system allows no more watches.
  bool add(const std::filesystem::path& file_or_folder, std::uint32_t events);
  /// The files that were affected since the last call. Waits that long for the first.
  [[nodiscard]] std::vector<std::filesystem::path> take(int milliseconds = 0);

 private:
  Descriptor queue_;
  std::map<int, std::filesystem::path> watched_;
};

}  // namespace profgate::record
