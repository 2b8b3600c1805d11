// Gives a finding's lines their source text.
#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "profgate/report/result.hpp"

namespace profgate::report {

struct QuotedSource {
  std::string own_root;       ///< Of the repository in which profgate runs.
  std::string recorded_root;  ///< Where the candidate's source was, which its paths are relative to.
  std::string commit;         ///< The candidate's; empty if unknown.
};

/// A profile can name any file, so only those of the repository are read: none that git ignores, and none
/// that a link leads out to. Lines of any other file stay without text. Each file is read once.
class LineQuoter {
 public:
  void quote(std::span<Finding> findings, const QuotedSource& source);

 private:
  /// None if the file is not to be quoted.
  const std::vector<std::string>& lines_of(const QuotedSource& source, const std::string& path);

  /// By recorded root, commit and path.
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<std::string>> files_;
};

}  // namespace profgate::report
