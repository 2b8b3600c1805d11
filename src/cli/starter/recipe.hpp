// How to build a project and what to measure, for its first workflow.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace profgate::cli::starter {

struct Recipe {
  struct Step {
    std::string name;                ///< Empty if it is the only one.
    std::vector<std::string> build;  ///< Shell commands.
    std::string run;
  };
  std::vector<Step> steps;
  std::vector<std::string> packages;  ///< Ubuntu's, to install first.
  bool runs_benchmarks = false;       ///< Otherwise `run` is a guess.
  std::string remark;                 ///< For the user: what was found, and what is left to do.
};

/// For CMake, it configures the project in a temporary folder, to learn its targets.
[[nodiscard]] Recipe find_recipe(const std::filesystem::path& root);

}  // namespace profgate::cli::starter
