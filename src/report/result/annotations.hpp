// Findings as notes on source lines, for SARIF, GitHub and GitLab.
#pragma once

#include <string>
#include <vector>

#include "profgate/report/result.hpp"

namespace profgate::report {

/// All text is plain and printable, and none is empty.
struct Annotation {
  enum class Level { error, warning, note };  ///< Only what fails the build is an error.

  Level level;
  std::string rule;
  std::string title;
  std::vector<std::string> message;  ///< Its lines.
  /// The guilty line, or else the suspect's, or else the rule's. The file is empty if none of them is in the
  /// repository; the line is at least 1.
  Location location;
  std::string fingerprint;  ///< Unique, and the same in the next run.

  /// For consumers that need a file.
  [[nodiscard]] std::string file_or_rules() const {
    return location.file.empty() ? ".profgate.yml" : location.file;
  }
};

/// The most important first; at most 1,000. Improvements are left out.
[[nodiscard]] std::vector<Annotation> annotations_of(const Result& result);

}  // namespace profgate::report
