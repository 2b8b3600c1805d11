// Finds the rules that a commit held, so that they can gate a change.
#pragma once

#include <filesystem>
#include <string>

#include "profgate/util/temporary_folder.hpp"

namespace profgate {

/// A commit of the repository around the current folder, and a folder that holds its files.
struct Checkout {
  std::string commit;
  std::filesystem::path root;
};

/// Checks `ref` out inside `folder`, leaving the files of Git LFS as pointers.
[[nodiscard]] Checkout check_out_for_rules(const std::string& ref, const TemporaryFolder& folder);

/// Both as for load_policy.
struct RulesOfSides {
  std::string
      base;  ///< Empty if the choice is a preset or lies outside the repository: no change edits those.
  std::string candidate;
};

/// `choice` is the value of --rules. Each side is searched on its own, so deleting, moving or shadowing a
/// rules file leaves the gate as it was. A baseline without one has the default rules.
[[nodiscard]] RulesOfSides find_rules_of_sides(const Checkout& baseline, const std::string& choice);

}  // namespace profgate
