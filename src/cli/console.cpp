#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/log_text.hpp"
#include "profgate/util/output_file.hpp"

namespace profgate::cli {
namespace {

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); }

void print_stderr(std::string_view text) noexcept { std::fwrite(text.data(), 1, text.size(), stderr); }

void print_note(std::string_view message) {
  print_stderr(log_line(fmt::format("profgate: {}", message)) + "\n");
}

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) {
    print_note("warning: " + warning);
  }
}

void print_error(std::string_view message, std::string_view cure) {
  print_note(fmt::format("error: {}", message));
  if (!cure.empty()) {
    print_stderr(log_line(fmt::format("  hint: {}", cure)) + "\n");
  }
}

void print_log_tail(std::string_view log) {
  constexpr std::size_t shown = 20;
  std::vector<std::string_view> lines;
  LineCursor cursor(log, "");
  for (std::string_view line; cursor.next(line);) {
    lines.push_back(line);
  }
  for (const auto line : last_items(lines, shown)) {
    print_stderr(log_line(fmt::format("  | {}", line)) + "\n");
  }
}

bool use_colour() {
  return ::isatty(STDOUT_FILENO) != 0 && environment_value("NO_COLOR").empty() &&
         environment_value("TERM") != "dumb";
}

}  // namespace profgate::cli
