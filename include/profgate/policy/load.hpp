// Reads rules. Every mistake throws an Error with its file, line and column.
#pragma once

#include <string>
#include <string_view>

#include "profgate/policy/policy.hpp"

namespace profgate {

inline constexpr std::string_view rules_file_name = ".profgate.yml";

/// Whether `choice` names rules that are compiled in: "default", "strict" or "relaxed".
[[nodiscard]] bool is_preset(std::string_view choice);

/// The path from the working folder to the root of its git repository; "." outside one.
[[nodiscard]] std::string project_root();
/// The folder that reported paths are relative to, made absolute: `chosen`, or else the project root.
[[nodiscard]] std::string source_root(const std::string& chosen = {});

/// `choice` is a path or a preset's name. When empty, it is the first .profgate.yml from the working folder
/// up to the git root, or else the default preset.
[[nodiscard]] Policy load_policy(const std::string& choice);

/// `file` names the text in messages, and a path in `extends` is relative to it.
[[nodiscard]] Policy parse_policy(std::string_view yaml, const std::string& file);

}  // namespace profgate
