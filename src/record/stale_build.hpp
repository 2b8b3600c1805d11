// Finds a program that an incremental build has left as it was before an edit.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace profgate::record {

struct BuiltTrees {
  std::filesystem::path candidate;
  std::filesystem::path baseline;  ///< Built from nothing.
  /// The changed files that the build may read, relative to either tree.
  std::vector<std::filesystem::path> edits;
  /// The executables, libraries and .gcda files of the baseline's runs.
  std::set<std::string> ran;
  /// Builds the baseline anew at the same path, with those of the edits. Gives the tree's new place, which
  /// lasts until the next call; nothing if the build failed.
  std::function<std::optional<std::filesystem::path>(const std::vector<std::filesystem::path>&)> rebuild;
};

struct StaleProduct {
  std::filesystem::path product;  ///< A program, a library or an object file.
  std::vector<std::filesystem::path> later_edits;
  bool proven = false;  ///< Else the build could not show whether the edits matter to it.
};

/// For an object file: its build system does not ask the compiler which headers it read.
[[nodiscard]] bool lacks_dependency_file(const std::filesystem::path& object);
/// A source file that is no header.
[[nodiscard]] bool is_compiled_by_itself(const std::filesystem::path& file);

/// File times only raise the suspicion, as an edit may be meant for another program. A fresh build with just
/// the later edits then shows whether they change the product.
[[nodiscard]] std::optional<StaleProduct> find_stale_product(const BuiltTrees& trees);

}  // namespace profgate::record
