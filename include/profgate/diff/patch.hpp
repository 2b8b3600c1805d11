// What a unified diff changes, in the candidate's line numbers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profgate {

struct ChangedLine {
  std::uint32_t line;  ///< An added line, or the one after a deletion.
  std::string text;    ///< What was added or deleted.
  std::string within;  ///< The nearest line above that starts a definition, as far as the diff shows.
  bool added = false;
};

struct PatchedFile {
  std::string path;
  std::vector<ChangedLine> lines;  ///< In order. Blank lines, comments and re-indented lines are left out.
  bool only_layout = true;         ///< Nothing changed but white space and `//` comments.
};

/// Reads the output of `git diff` or `diff -u`; an empty text changes nothing. Throws, naming `file`, if the
/// text is something else.
[[nodiscard]] std::vector<PatchedFile> parse_patch(std::string_view text, std::string_view file);

/// By its name: a makefile, or a file of CMake, Meson, Bazel or autotools, or a script.
[[nodiscard]] bool is_build_file(std::string_view path);

/// The patched file that a profile's path means; null if there is none.
[[nodiscard]] const PatchedFile* find_patched(std::span<const PatchedFile> patch, std::string_view path);

/// By its extension: C, C++, CUDA or assembly.
[[nodiscard]] bool is_source_file(std::string_view path);

}  // namespace profgate
