#include "profgate/util/command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <utility>

#include "profgate/util/text.hpp"

namespace profgate {

namespace {

namespace fs = std::filesystem;

/// The characters that a shell would act on outside quotes, given the word so far with that character.
using SpecialCharacters = std::string_view (*)(std::string_view word);

/// Splits a line at blanks, and takes off quotes. Empty if it needs a shell for more than that.
std::vector<std::string> literal_words(std::string_view line, SpecialCharacters special) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  for (const char c : line) {
    const bool is_gap = quote == 0 && (c == ' ' || c == '\t');
    if (!std::exchange(in_word, !is_gap) && !is_gap) {
      words.emplace_back();
    }
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (!is_gap) {
      words.back() += c;
      if (quote != '\'' && contains(quote == 0 ? special(words.back()) : "$`\\", {&c, 1})) {
        return {};
      }
    }
  }
  return quote == 0 ? words : std::vector<std::string>();
}

/// Lets "&&" and ">" through. No file is named like an option or a tag, so the shell leaves such a pattern as
/// it is.
std::string_view special_beside_redirections(std::string_view word) {
  return word.starts_with('-') || word.starts_with('[') ? "$`\\|;<(){\n" : "$`\\|;<(){\n#~*?[";
}

bool is_assignment(std::string_view word) {
  const auto name = word.substr(0, word.find('='));
  return name.size() < word.size() && !name.empty() && std::ranges::all_of(name, is_identifier_part);
}

}  // namespace

CommandFailed::CommandFailed(std::string_view what, const ProcessResult& result)
    : CommandFailed(fmt::format("{} {}", what, result.describe_ending()),
                    result.status.ending == ProcessResult::Ending::timed_out
                        ? "raise --timeout, or shorten the workload"
                        : "",
                    result.log) {}

std::vector<std::string> shell_words(const std::string& line) {
  auto words =
      literal_words(line, [](std::string_view) -> std::string_view { return "|&;<>()$`\\*?[]#~{}!\n"; });
  // Any other first word may be an assignment, or one of the shell's own commands.
  if (!words.empty() && contains(words.front(), "/") && !contains(words.front(), "=")) {
    return words;
  }
  return {"/bin/sh", "-c", line};
}

ProcessRequest without_shell(ProcessRequest request) {
  const auto& given = request.words;
  if (given.size() != 3 || given[1] != "-c" ||
      (base_name(given[0]) != "sh" && base_name(given[0]) != "bash")) {
    return request;
  }
  const std::vector<std::string> words = literal_words(given[2], special_beside_redirections);
  std::span rest(words);
  ProcessRequest plain = request;
  for (; rest.size() > 3 && rest[0] == "cd" && rest[2] == "&&"; rest = rest.subspan(3)) {
    plain.folder = fs::path(plain.folder) / rest[1];
  }
  for (; !rest.empty() && (is_assignment(rest[0]) || rest[0] == "exec"); rest = rest.subspan(1)) {
    plain.environment.insert(plain.environment.end(), rest[0] == "exec" ? 0 : 1, rest[0]);
  }
  plain.words.clear();
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if ((rest[i] == ">" || rest[i] == "2>") && i + 1 < rest.size() && rest[i + 1] == "/dev/null") {
      ++i;
    } else if (rest[i].find_first_of("&>") == std::string::npos) {
      plain.words.push_back(rest[i]);
    } else if (rest[i] != ">/dev/null" && rest[i] != "2>/dev/null" && rest[i] != "2>&1") {
      return request;
    }
  }
  return plain.words.empty() ? request : plain;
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
