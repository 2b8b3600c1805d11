// Every build adds -g and replaces none of the project's flags.
#include "cli/starter/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "cli/console.hpp"
#include "cli/starter/cmake_json.hpp"
#include "cli/starter/cmake_lists.hpp"
#include "cli/starter/presets.hpp"
#include "profgate/util/interrupt.hpp"
#include "profgate/util/output_file.hpp"
#include "profgate/util/process.hpp"
#include "profgate/util/shell_word.hpp"
#include "profgate/util/temporary_folder.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli::starter {
namespace {

namespace fs = std::filesystem;

class CMakeProject {
 public:
  explicit CMakeProject(const fs::path& root)
      : root_(fs::canonical(root)),
        preset_(choose_preset(root_).value_or(Preset())),
        folder_(preset_.build_folder.empty() ? "build" : preset_.build_folder),
        type_(preset_.build_type.empty() ? "Release" : preset_.build_type),
        lists_(read_cmake_lists(root_, folder_)) {}

  [[nodiscard]] Recipe recipe() const {
    const auto configured = ask_cmake();
    const auto& programs = configured ? *configured : lists_.programs;
    Recipe recipe{.packages = lists_.packages, .runs_benchmarks = !programs.empty()};
    std::vector<std::string> targets;
    for (const auto& [target, path] : programs) {
      targets.push_back(target);
      recipe.steps.push_back({programs.size() > 1 ? target : "",
                              build_commands(" --target " + shell_word(target)),
                              shell_word(path.has_parent_path() ? path.native() : "./" + path.native())});
    }
    const std::string built =
        preset_.name.empty() ? "a Release build" : "the preset " + excerpt(preset_.name);
    if (programs.empty()) {
      recipe.steps.push_back({"", build_commands(""),
                              "ctest --test-dir " + shell_word(folder_) +
                                  (preset_.is_multi_config ? " -C " + shell_word(type_) : "")});
      recipe.remark =
          fmt::format("No benchmark was found, so it measures each test of ctest, with {}.", built);
    } else {
      recipe.remark = fmt::format("It measures {}, with {}.", printable(join(targets, ", ")), built);
    }
    if (!configured) {
      recipe.remark +=
          " CMake could not configure the project here, so check the workflow's 'build' and 'run'.";
    }
    return recipe;
  }

 private:
  [[nodiscard]] std::vector<std::string> configure_words() const {
    std::vector<std::string> words{"cmake", preset_.name.empty() ? "-S" : "--preset",
                                   preset_.name.empty() ? "." : preset_.name};
    if (preset_.build_folder.empty()) {
      words.insert(words.end(), {"-B", folder_});
    }
    if (preset_.build_type.empty() && !preset_.is_multi_config) {
      words.emplace_back("-DCMAKE_BUILD_TYPE=Release");
    }
    if (preset_.sets_flags) {
      std::string type = type_;
      std::ranges::transform(type, type.begin(), [](char c) {
        return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
      });
      words.insert(words.end(),
                   {"-DCMAKE_C_FLAGS_" + type + "_INIT=-g", "-DCMAKE_CXX_FLAGS_" + type + "_INIT=-g"});
    }
    for (const std::string& option : lists_.options) {
      words.push_back("-D" + option + "=ON");
    }
    return words;
  }

  [[nodiscard]] std::vector<std::string> build_commands(const std::string& target) const {
    auto words = configure_words();
    std::ranges::transform(words, words.begin(), shell_word);
    return {(preset_.sets_flags ? "" : "CFLAGS=-g CXXFLAGS=-g ") + join(words, " "),
            fmt::format(R"sh(cmake --build {}{}{} --parallel "$(nproc)")sh", shell_word(folder_),
                        preset_.is_multi_config ? " --config " + shell_word(type_) : "", target)};
  }

  /// `target` is one of the file API's replies.
  [[nodiscard]] std::optional<BenchmarkProgram> as_benchmark(const Json& target) const {
    const auto has_benchmarks = [&](const Json& source) {
      return defines_benchmarks(root_ / text_of(member(source, "path")));
    };
    const auto is_library = [](const Json& link) {
      const std::string fragment = text_of(member(link, "fragment"));
      return base_name(fragment).starts_with("libbenchmark.") || fragment == "-lbenchmark";
    };
    const auto artifacts = items_of(member(target, "artifacts"));
    if (text_of(member(target, "type")) != "EXECUTABLE" || artifacts.empty() ||
        (std::ranges::none_of(items_of(member(member(target, "link"), "commandFragments")), is_library) &&
         std::ranges::none_of(items_of(member(target, "sources")), has_benchmarks))) {
      return std::nullopt;
    }
    const fs::path path = text_of(member(artifacts.front(), "path"));
    return BenchmarkProgram{text_of(member(target, "name")), path.is_absolute()
                                                                 ? path.lexically_relative(root_)
                                                                 : (folder_ / path).lexically_normal()};
  }

  [[nodiscard]] std::vector<BenchmarkProgram> programs_in(const Json& configuration,
                                                          const fs::path& replies) const {
    const auto projects = items_of(member(configuration, "projects"));
    std::vector<BenchmarkProgram> programs;
    for (const Json& entry : items_of(member(configuration, "targets"))) {
      const Json target = read_json(replies / text_of(member(entry, "jsonFile")));
      const Json& index = member(entry, "projectIndex");
      const auto project = index.is_int64() ? static_cast<std::size_t>(index.get_int64()) : 0;
      const std::string owner =
          project > 0 && project < projects.size() ? text_of(member(projects[project], "name")) : "";
      const bool is_foreign = owner == "benchmark" || owner.starts_with("Catch2") ||
                              text_of(member(member(target, "paths"), "source")).starts_with('/');
      if (auto program = is_foreign ? std::nullopt : as_benchmark(target)) {
        programs.push_back(std::move(*program));
      }
    }
    return programs;
  }

  /// Through CMake's file API, which knows what functions, loops and variables make. None, with the reason
  /// printed, if that fails.
  [[nodiscard]] std::optional<std::vector<BenchmarkProgram>> ask_cmake() const {
    constexpr double most_seconds = 300;
    defer_interrupts();
    const TemporaryFolder build;
    write_file(build.path() / ".cmake/api/v1/query/codemodel-v2", "");
    ProcessRequest request{.words = configure_words(),
                           .folder = root_,
                           .timeout_seconds = most_seconds,
                           .capture = true};  // So that the log holds only its errors and warnings.
    request.words.insert(request.words.end(), {"-B", build.path()});
    print_note("configuring the project in a temporary folder, to find its benchmarks");
    const fs::path replies = build.path() / ".cmake/api/v1/reply";
    if (const ProcessResult result = run_process(request); !result.succeeded()) {
      print_log_tail(result.log);
      print_note("warning: cmake " + result.describe_ending());
      return std::nullopt;
    }
    for (std::error_code missing; const auto& reply : fs::directory_iterator(replies, missing)) {
      const Json model =
          reply.path().filename().native().starts_with("codemodel-v2") ? read_json(reply) : Json();
      for (const Json& configuration : items_of(member(model, "configurations"))) {
        if (!preset_.is_multi_config || text_of(member(configuration, "name")) == type_) {
          return programs_in(configuration, replies);
        }
      }
    }
    return std::nullopt;
  }

  fs::path root_;
  Preset preset_;  ///< Without a name if there is none.
  std::string folder_;
  std::string type_;
  CMakeLists lists_;
};

Recipe guessed_recipe(std::string_view marker, std::vector<std::string> build, std::string run) {
  return {.steps = {{"", std::move(build), std::move(run)}},
          .remark = fmt::format(
              "Its 'build' is a guess from {}. Set 'run' to your workload before you commit it.", marker)};
}

}  // namespace

Recipe find_recipe(const fs::path& root) {
  if (fs::exists(root / "CMakeLists.txt")) {
    return CMakeProject(root).recipe();
  }
  if (fs::exists(root / "meson.build")) {
    return guessed_recipe("meson.build",
                          {"meson setup build --buildtype=release -Ddebug=true", "meson compile -C build"},
                          "meson test -C build --no-rebuild");
  }
  if (fs::exists(root / "Makefile")) {
    // On make's command line, a variable would override the makefile's own.
    return guessed_recipe("Makefile", {R"sh(CC="cc -g" CXX="c++ -g" make -j "$(nproc)")sh"}, "make check");
  }
  return {
      .steps = {{"", {"g++ -O2 -g ./*.cpp -o app"}, "./app"}},
      .remark = "No build system was recognised: set the workflow's 'build' and 'run' before you commit it."};
}

}  // namespace profgate::cli::starter
