#include "profgate/record/run_context.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "profgate/util/text.hpp"

namespace profgate {

namespace fs = std::filesystem;

CommandFailed::CommandFailed(std::string_view what, const ProcessResult& result)
    : CommandFailed(fmt::format("{} {}", what, result.describe_ending()),
                    result.status.ending == ProcessResult::Ending::timed_out
                        ? "raise --timeout, or shorten the workload"
                        : "",
                    result.log) {}

std::vector<std::string> shell_words(const std::string& line) {
  std::vector<std::string> words;
  bool plain = true;
  bool quoted = false;
  bool in_word = false;
  for (const char c : line) {
    const bool is_gap = !quoted && (c == ' ' || c == '\t');
    if (!std::exchange(in_word, !is_gap) && !is_gap) {
      words.emplace_back();
    }
    plain = plain && (quoted || !contains("|&;<>()$`\\\"*?[]#~{}!\n", {&c, 1}));
    if (c == '\'') {
      quoted = !quoted;
    } else if (!is_gap) {
      words.back() += c;
    }
  }
  // Any other first word may be an assignment, or one of the shell's own commands.
  if (plain && !quoted && !words.empty() && contains(words.front(), "/") && !contains(words.front(), "=")) {
    return words;
  }
  return {"/bin/sh", "-c", line};
}

std::string find_program(const std::string& name, const std::string& folder) {
  const char* path = std::getenv("PATH");
  for (const auto place : split(contains(name, "/") || !path ? "" : path, ':')) {
    std::error_code missing;
    const fs::path file = fs::canonical(fs::path(folder) / place / name, missing);
    if (fs::is_regular_file(file, missing) && ::access(file.c_str(), X_OK) == 0) {
      return file;
    }
  }
  return {};
}

}  // namespace profgate
