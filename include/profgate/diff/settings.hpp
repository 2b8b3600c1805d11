// How the two sides' builds differ.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profgate/model/profile.hpp"

namespace profgate {

/// Compilers and flags, as words such as "gcc 12.2" and "-O3". The weightiest come first. All are empty if no
/// debug information tells them, but the same sources did the same work as other machine code.
struct SettingsChange {
  std::vector<std::string> dropped;
  std::vector<std::string> added;
  std::vector<std::string> sources;  ///< The files that it applies to, without their folders.
  bool is_sweeping = false;  ///< Another compiler or optimisation level, which changes all of the code.
};

/// None if every source file that both sides have was compiled alike, as far as they tell.
[[nodiscard]] std::optional<SettingsChange> find_settings_change(const Profile& base,
                                                                 const Profile& candidate);

}  // namespace profgate
