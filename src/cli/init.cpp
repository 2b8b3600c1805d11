// profgate init: writes a starter rules file and workflow.
#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/util/output_file.hpp"

namespace profgate::cli {
namespace {

constexpr std::string_view starter_rules =
    R"(# When profgate fails a build. 'profgate rules check' validates this file.
# The reference is https://github.com/profgate/profgate/blob/main/docs/rules.md
version: 1
extends: default  # or strict, relaxed, or a path

## The default limits. Uncomment a line to change it; 'none' switches a limit off.
# hot: 95%                                # gate the fewest functions that cover this much cost
# total: {warn: +1%, fail: +2%}           # exact costs, such as instructions
# total_time: {warn: +2%, fail: +5%}      # sampled time and CPU time
# peak_memory: {warn: +10%}
# functions: {fail: +5%, min_impact: 2%}  # each hot function, if it adds 2% to the whole program

## Limits for chosen functions. For one function and metric, the last rule that matches wins.
# rules:
#   - {name: probes per lookup, match: key_equal, metric: calls, fail: +20%}
#   - {name: frame budget, match: render, metric: total, max: 16ms}

## Functions that are never gated.
# ignore: ["test_*"]

## 'profgate accept' adds its waivers below.
)";

constexpr std::string_view starter_workflow = R"(name: profgate

on: pull_request

permissions:
  contents: read
  pull-requests: write  # for the comment; the verdict needs no token

jobs:
  profgate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      # Install what the build needs here.
      - uses: profgate/profgate/action@v0
        with:
          # Your release build, for the baseline and the pull request alike. With -g, reports give lines.
          build: |
{}          # Replace this with a repeatable workload that takes about a second.
          run: {}
)";

struct BuildSystem {
  std::string_view marker;  ///< The file that shows it is in use.
  std::array<std::string_view, 2> build;
  std::string_view run;
};

// Each adds -g and replaces nothing. On make's command line, a variable would override the makefile's own.
constexpr std::array<BuildSystem, 3> build_systems{{
    {"CMakeLists.txt",
     {"CFLAGS=-g CXXFLAGS=-g cmake -S . -B build -DCMAKE_BUILD_TYPE=Release",
      R"sh(cmake --build build --parallel "$(nproc)")sh"},
     "ctest --test-dir build"},
    {"meson.build",
     {"meson setup build --buildtype=release -Ddebug=true", "meson compile -C build"},
     "meson test -C build --no-rebuild"},
    {"Makefile", {R"sh(CC="cc -g" CXX="c++ -g" make -j "$(nproc)")sh"}, "make check"},
}};
constexpr BuildSystem no_build_system{"", {"g++ -O2 -g ./*.cpp -o app"}, "./app"};

const BuildSystem& guess_build_system(const std::filesystem::path& root) {
  for (const BuildSystem& system : build_systems) {
    if (std::filesystem::exists(root / system.marker)) {
      return system;
    }
  }
  return no_build_system;
}

std::string workflow_for(const BuildSystem& system) {
  std::string build;
  for (const auto line : system.build) {
    build += line.empty() ? "" : fmt::format("            {}\n", line);
  }
  return fmt::format(starter_workflow, build, system.run);
}

/// False if the file is there already, perhaps spelled ".yaml".
bool write_starter(const std::filesystem::path& path, std::string_view text) {
  for (const auto& taken : {path, std::filesystem::path(path).replace_extension(".yaml")}) {
    if (std::filesystem::exists(std::filesystem::symlink_status(taken))) {
      print(fmt::format("Kept {}, which is already there.\n", taken.string()));
      return false;
    }
  }
  write_file(path, text);
  print(fmt::format("Wrote {}.\n", path.string()));
  return true;
}

}  // namespace

int init_command(const Arguments& arguments) {
  Options options(
      "init",
      "Writes a commented .profgate.yml and .github/workflows/profgate.yml at the root of the git\n"
      "repository, or outside one in the working folder. Overwrites nothing.");
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  options.operands(0, 0);
  const std::filesystem::path root = project_root();
  const BuildSystem& system = guess_build_system(root);
  write_starter((root / rules_file_name).lexically_normal(), starter_rules);
  if (write_starter((root / ".github/workflows/profgate.yml").lexically_normal(), workflow_for(system))) {
    print(system.marker.empty()
              ? "No build system was recognised: set the workflow's 'build' and 'run' before you commit it.\n"
              : fmt::format(
                    "Its 'build' is a guess from {}. Set 'run' to your workload before you commit it.\n",
                    system.marker));
  }
  return exit_pass;
}

}  // namespace profgate::cli
