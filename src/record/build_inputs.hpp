// What a build depended on beyond its commit, in a form that can be checked again later.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "profgate/record/commit_tree.hpp"

namespace profgate::record {

using Environment = std::map<std::string, std::string, std::less<>>;

struct BuildInput {
  enum class Kind : char { file = 'f', listing = 'l', variable = 'v' };

  Kind kind = Kind::file;
  std::string name;  ///< An absolute path, or a variable's name.

  /// Changes with the content, and never with a file's time alone, so that it holds from one runner to the
  /// next.
  [[nodiscard]] std::uint64_t digest(const Environment& environment) const;
};

/// What the tree's build gets.
[[nodiscard]] Environment environment_in(const CommitTree& tree);

/// Of all that is known before the build: the checkout's files, the command, the environment without the
/// variables that differ in every CI job or terminal, the processor, and profgate's version.
[[nodiscard]] std::uint64_t build_key(const CommitTree& tree, const std::string& command);

/// The files outside the tree that the build used or looked for, and those of the left-out variables that
/// its command or its scripts name.
[[nodiscard]] std::vector<BuildInput> inputs_of(const CommitTree& tree, const std::string& command,
                                                const FileTrace& trace);

}  // namespace profgate::record
