// What a project's CMake files say about its benchmarks, read as text.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace profgate::cli::starter {

struct BenchmarkProgram {
  std::string target;
  std::filesystem::path path;  ///< Relative to the project's root.
};

struct CMakeLists {
  std::vector<std::string> options;  ///< Those that must be switched on to build the benchmarks.
  std::vector<std::string>
      packages;  ///< Ubuntu's, for the benchmark libraries that it expects to be installed.
  /// Those whose names are written out. Their paths are where CMake would put them by default.
  std::vector<BenchmarkProgram> programs;
};

[[nodiscard]] CMakeLists read_cmake_lists(const std::filesystem::path& root, const std::string& build_folder);

/// Whether a source file defines benchmarks for a harness that profgate knows.
[[nodiscard]] bool defines_benchmarks(const std::filesystem::path& source);

}  // namespace profgate::cli::starter
