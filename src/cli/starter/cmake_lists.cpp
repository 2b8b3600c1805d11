#include "cli/starter/cmake_lists.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "profgate/util/input.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli::starter {
namespace {

namespace fs = std::filesystem;

struct CMakeCommand {
  std::string name;  ///< In lower case.
  std::vector<std::string> arguments;
  fs::path folder;  ///< Relative to the root.
};

/// Words, quoted texts without their quotes, and single brackets. Comments are left out.
std::vector<std::string_view> cmake_tokens(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (std::size_t at = 0, end = 0; at < text.size(); at = std::min(end, text.size())) {
    end = at + 1;
    if (text[at] == '#') {
      end = text.substr(at).starts_with("#[[") ? text.find("]]", at) : text.find('\n', at);
    } else if (text[at] == '"') {
      for (; end < text.size() && text[end] != '"'; end += text[end] == '\\' ? 2 : 1) {
      }
      tokens.push_back(text.substr(at + 1, end++ - at - 1));
    } else if (!is_space(text[at])) {
      end = text[at] == '(' || text[at] == ')' ? end : text.find_first_of(" \t\r\n()#\"", at);
      tokens.push_back(text.substr(at, end - at));
    }
  }
  return tokens;
}

void read_commands(const fs::path& root, const fs::path& file, std::vector<CMakeCommand>& commands) {
  const Input input = Input::open(file);
  const auto tokens = cmake_tokens(input.content());
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i + 1] == "(") {
      commands.push_back({lower_case(tokens[i]), {}, file.parent_path().lexically_relative(root)});
      for (i += 2; i < tokens.size() && tokens[i] != ")"; ++i) {
        commands.back().arguments.emplace_back(tokens[i]);
      }
    }
  }
}

/// A build tree, or other people's code.
bool is_foreign_folder(const fs::path& folder) {
  constexpr std::array<std::string_view, 10> names{"third_party", "third-party", "thirdparty", "3rdparty",
                                                   "extern",      "external",    "vendor",     "deps",
                                                   "_deps",       "node_modules"};
  const std::string name = lower_case(folder.filename().native());
  std::error_code ignored;
  return name.starts_with('.') || std::ranges::count(names, name) > 0 ||
         fs::exists(folder / "CMakeCache.txt", ignored) || fs::exists(folder / ".git", ignored);
}

std::vector<CMakeCommand> all_commands(const fs::path& root) {
  std::set<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, error);
       !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const fs::path& path = entry->path();
    if (std::error_code ignored; entry->is_directory(ignored) && is_foreign_folder(path)) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored) &&
               (path.filename() == "CMakeLists.txt" || path.extension() == ".cmake")) {
      files.insert(path);
    }
  }
  std::vector<CMakeCommand> commands;
  for (const fs::path& file : files) {
    read_commands(root, file, commands);
  }
  std::erase_if(commands, [](const CMakeCommand& command) { return command.arguments.empty(); });
  return commands;
}

/// option(APP_BUILD_BENCHMARKS "..." OFF), but not option(BENCHMARK_ENABLE_LTO).
bool switches_benchmarks_on(const CMakeCommand& option) {
  const std::string name = lower_case(option.arguments.front());
  auto words = split(name, '_');
  if (words.size() > 1 && (words.back().starts_with("enable") || words.back().starts_with("test"))) {
    words.pop_back();
  }
  const bool is_negative = std::ranges::any_of(words, [](std::string_view word) {
    return word == "no" || word == "disable" || word == "skip" || word == "system" || word == "without";
  });
  return contains(words.back(), "bench") && !is_negative && !contains(name, "benchmark_enable_test") &&
         !contains(name, "$") && (option.arguments.size() < 3 || lower_case(option.arguments[2]) != "on");
}

/// Ubuntu's Catch2 is version 3.
std::string package_for(const std::vector<std::string>& arguments) {
  if (arguments.front() == "benchmark") {
    return "libbenchmark-dev";
  }
  return arguments.front() == "Catch2" && (arguments.size() < 2 || !arguments[1].starts_with('2')) ? "catch2"
                                                                                                   : "";
}

/// Its targets have no namespace where the project builds it from a subfolder.
bool is_google_benchmark(const std::string& library) {
  return library.starts_with("benchmark::") || library == "benchmark" || library == "benchmark_main";
}

}  // namespace

bool defines_benchmarks(const fs::path& source) {
  constexpr std::array<std::string_view, 5> signs{"benchmark::State", "benchmark/benchmark.h", "BENCHMARK(\"",
                                                  "BENCHMARK_ADVANCED(", "profgate/regions.h"};
  if (std::error_code ignored; !fs::is_regular_file(source, ignored)) {
    return false;
  }
  const Input input = Input::open_raw(source);
  return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(input.content(), sign); });
}

CMakeLists read_cmake_lists(const fs::path& root, const std::string& build_folder) {
  const auto commands = all_commands(root);
  CMakeLists lists;
  std::set<std::string> linked;
  for (const CMakeCommand& command : commands) {
    const auto& words = command.arguments;
    if ((command.name == "option" || command.name == "cmake_dependent_option") &&
        switches_benchmarks_on(command)) {
      add_once(lists.options, words.front());
    } else if (command.name == "find_package" && !package_for(words).empty()) {
      add_once(lists.packages, package_for(words));
    } else if (command.name == "target_link_libraries" &&
               std::any_of(words.begin() + 1, words.end(), is_google_benchmark)) {
      linked.insert(words.front());
    }
  }
  for (const CMakeCommand& command : commands) {
    const std::string& target = command.arguments.front();
    const auto has_benchmarks = [&](const std::string& file) {
      return defines_benchmarks(root / command.folder / file);
    };
    if (command.name == "add_executable" && !contains(target, "$") &&
        (linked.contains(target) ||
         std::any_of(command.arguments.begin() + 1, command.arguments.end(), has_benchmarks))) {
      lists.programs.push_back({target, (build_folder / command.folder / target).lexically_normal()});
    }
  }
  return lists;
}

}  // namespace profgate::cli::starter
