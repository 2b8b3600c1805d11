// Tells what a file is.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "profgate/util/error.hpp"
#include "readers/format.hpp"

namespace profgate::readers::loader {

struct KnownFormat {
  const Format* format;
  /// Each file is a run that no other run would repeat byte for byte.
  bool varies = false;
};

/// Every format, in the order of sniffing. Among those of one tool, the richer comes first.
[[nodiscard]] std::span<const KnownFormat> known_formats();

/// Null if the content is in none of them.
[[nodiscard]] const KnownFormat* recognise(std::string_view content);

/// Whether a file that starts so is worth unpacking to its end.
[[nodiscard]] bool starts_like_profile(std::string_view start);

/// Whether the content is a profile that must be converted before it can be read.
[[nodiscard]] bool needs_converting(std::string_view content);

/// Whether profilers give this name to their output, so that the file is damaged if it is not recognised.
[[nodiscard]] bool has_profile_name(std::string_view path);

/// Whether this is the name of source, documentation or object code.
[[nodiscard]] bool has_unrelated_name(std::string_view path);

/// For a file that was not recognised, but is plainly a profiler's work: why it cannot be read, and what to
/// do.
[[nodiscard]] std::optional<Error> explain_near_miss(const Input& file);

/// Says what a file that was not recognised is instead, and what to do.
[[nodiscard]] Error not_a_profile(const Input& file);

}  // namespace profgate::readers::loader
