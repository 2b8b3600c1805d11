// Gives a finding's lines their source text.
#pragma once

#include <span>
#include <string>

#include "profgate/report/result.hpp"

namespace profgate::report {

struct QuotedSource {
  std::string own_root;       ///< Of the repository in which profgate runs.
  std::string recorded_root;  ///< Where the candidate's source was, which its paths are relative to.
  std::string commit;         ///< The candidate's; empty if unknown.
};

/// A profile can name any file, so only those of the repository are read: none that git ignores, and none
/// that a link leads out to. Lines of any other file stay without text.
void quote_lines(std::span<Finding> findings, const QuotedSource& source);

}  // namespace profgate::report
