// Moves the paths in a command from the user's working tree to the baseline's checkout.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace profgate {

class Relocation {
 public:
  Relocation(const std::filesystem::path& from, std::filesystem::path to);

  /// A word of a command. One that names an input which only the working tree has stays, so both sides share
  /// it.
  [[nodiscard]] std::string argument(const std::string& word) const;
  /// "NAME=value" for each of profgate's environment variables that must move, such as GITHUB_WORKSPACE. Call
  /// before the builds: what only the working tree has by then is a tool, a cache or an input, and is shared.
  [[nodiscard]] std::vector<std::string> variables() const;

 private:
  [[nodiscard]] std::string moved(std::string text) const;
  [[nodiscard]] bool is_only_in_working_tree(const std::string& path) const;

  std::vector<std::string> spellings_;  ///< Of the working tree, also through the symbolic links in $PWD.
  std::filesystem::path to_;
};

}  // namespace profgate
