// Files that people mistake for a profile that can be read: what each is, and what to do.
#pragma once

#include <optional>
#include <string_view>

#include "profgate/util/error.hpp"
#include "profgate/util/input.hpp"

namespace profgate::readers::loader {

struct ForeignBinary {
  std::string_view magic;
  std::string_view what;  ///< Completes "FILE is ...".
  std::string_view cure;
  bool is_profile = false;  ///< One that only needs converting.
};

/// By its magic number; null if it has none that is known.
[[nodiscard]] const ForeignBinary* find_foreign_binary(std::string_view content);

/// For text that no reader took: another profiler's, a report made from a profile, or an older or translated
/// form of one. The error names the line that shows it.
[[nodiscard]] std::optional<Error> explain_profiler_text(const Input& file);

/// The same for a web page, a saved result or any JSON, which in a folder would be no sign of a profile.
[[nodiscard]] std::optional<Error> explain_document(const Input& file);

}  // namespace profgate::readers::loader
