// profgate init: writes a starter rules file and workflow.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/starter/recipe.hpp"
#include "profgate/policy/load.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/text.hpp"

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
# elapsed_time: {warn: +5%, fail: +10%}   # from start to end, with sleeping and waiting
# peak_memory: {warn: +10%, fail: +50% and +4MiB}
# functions: {fail: +5%, min_impact: 2%}  # each hot function, if it adds 2% to the whole program

## Limits for chosen functions. For one function and metric, the last rule that matches wins.
# rules:
#   - {name: probes per lookup, match: key_equal, metric: calls, fail: +20%}
#   - {name: frame budget, match: render, metric: total, max: 16ms}

## Other limits for chosen benchmarks or tests.
# workloads:
#   - {match: "BM_disk*", total_time: {fail: +25%}}

## Functions that are never gated.
# ignore: ["test_*"]

## 'profgate accept' adds its waivers below.
)";

constexpr std::string_view workflow_start = R"(name: profgate

on: [pull_request, merge_group]

permissions:
  contents: read
  pull-requests: write  # for the comment; the verdict needs no token

# An older run must not overwrite a newer run's comment.
concurrency:
  group: profgate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  profgate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
)";

constexpr std::string_view workflow_gate = R"(      - uses: profgate/profgate/action@v0
        id: {id}
{condition}        with:
{name}          # Your release build, for the baseline and the pull request alike. With -g, reports give lines.
          build: |
{build}{advice}          run: {run}
      # The HTML, JUnit and SARIF reports. A workflow that comments for forks reads them too.
      - uses: actions/upload-artifact@v7
        if: ${{{{ !cancelled() }}}}
        with:
          name: {artifact}
          path: ${{{{ steps.{id}.outputs.reports }}}}
)";

/// GitHub would evaluate "${{" anywhere, even in quotes. A shell joins the two quoted halves again.
std::string workflow_line(std::string_view command) {
  std::string line = printable(command);
  for (auto at = line.find("${{"); at != std::string::npos; at = line.find("${{", at)) {
    line.insert(at + 1, "''");
  }
  return line;
}

std::string gate_steps(const starter::Recipe& recipe, std::size_t index) {
  const auto& [name, commands, run] = recipe.steps[index];
  std::string build;
  for (const std::string& command : commands) {
    build += fmt::format("            {}\n", workflow_line(command));
  }
  std::string label = name;
  std::ranges::replace_if(label, [](char c) { return c == '$' || !is_identifier_part(c); }, '-');
  const bool is_plain = run.find_first_of("':#") == std::string::npos && !run.starts_with('@');
  return fmt::format(
      workflow_gate, fmt::arg("id", name.empty() ? "profgate" : fmt::format("profgate-{}", index + 1)),
      fmt::arg("condition", index == 0 ? "" : "        if: ${{ !cancelled() }}\n"),
      fmt::arg("name", name.empty() ? "" : fmt::format("          name: \"{}\"\n", label)),
      fmt::arg("build", build),
      fmt::arg("advice", recipe.runs_benchmarks ? ""
                                                : "          # Best is a benchmark program, or a repeatable "
                                                  "command that takes about a second.\n"),
      fmt::arg("run", (is_plain ? "" : "|\n            ") + workflow_line(run)),
      fmt::arg("artifact",
               name.empty() ? "profgate-reports" : fmt::format("profgate-{}-{}", index + 1, label)));
}

std::string workflow_for(const starter::Recipe& recipe, bool has_submodules) {
  std::string text(workflow_start);
  text += has_submodules ? "          submodules: recursive\n" : "";
  text += "      # Install what the build needs here.\n";
  if (!recipe.packages.empty()) {
    text +=
        "      - run: sudo apt-get update && sudo apt-get install -y " + join(recipe.packages, " ") + "\n";
  }
  for (std::size_t index = 0; index < recipe.steps.size(); ++index) {
    text += gate_steps(recipe, index);
  }
  return text;
}

/// Says so if the file is there already, perhaps spelled ".yaml".
bool is_taken(const std::filesystem::path& path) {
  const auto is_there = [](const auto& file) {
    return std::filesystem::exists(std::filesystem::symlink_status(file));
  };
  const auto taken = is_there(path) ? path : std::filesystem::path(path).replace_extension(".yaml");
  if (!is_there(taken)) {
    return false;
  }
  print(fmt::format("Kept {}, which is already there.\n", taken.string()));
  return true;
}

void write_starter(const std::filesystem::path& path, std::string_view text) {
  write_file(path, text);
  print(fmt::format("Wrote {}.\n", path.string()));
}

}  // namespace

int init_command(const Arguments& arguments) {
  Options options(
      "init",
      "Writes a commented .profgate.yml and .github/workflows/profgate.yml at the root of the git\n"
      "repository, or outside one in the working folder. Overwrites nothing. A CMake project is configured\n"
      "in a temporary folder, with its best preset, to find its benchmarks.");
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  options.operands(0, 0);
  const std::filesystem::path root = project_root();
  if (const auto rules = (root / rules_file_name).lexically_normal(); !is_taken(rules)) {
    write_starter(rules, starter_rules);
  }
  if (const auto workflow = (root / ".github/workflows/profgate.yml").lexically_normal();
      !is_taken(workflow)) {
    const starter::Recipe recipe = starter::find_recipe(root);
    write_starter(workflow, workflow_for(recipe, std::filesystem::exists(root / ".gitmodules")));
    print(recipe.remark + "\n");
  }
  return exit_pass;
}

}  // namespace profgate::cli
