// Chooses the CMake preset that a Linux runner should measure.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace profgate::cli::starter {

struct Preset {
  std::string name;
  std::string
      build_folder;        ///< Relative to the source; empty if it has none there that two checkouts can use.
  std::string build_type;  ///< Empty if it names none.
  bool is_multi_config = false;
  bool sets_flags = false;  ///< So CFLAGS and CXXFLAGS in the environment have no effect.
};

/// An optimised one without sanitizers or coverage, and for choice one that is meant for benchmarks. Only
/// CMakePresets.json and what it includes are read, since CMakeUserPresets.json is not committed.
[[nodiscard]] std::optional<Preset> choose_preset(const std::filesystem::path& root);

}  // namespace profgate::cli::starter
