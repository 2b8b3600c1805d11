// GitHub Actions workflow commands, which become annotations:
//   ::error file=src/a.cpp,line=3,title=profgate fail%3A f::message
#include <fmt/core.h>

#include <array>

#include "profgate/util/log_text.hpp"
#include "report/common/phrase.hpp"
#include "report/result/annotations.hpp"
#include "report/result/renderers.hpp"

namespace profgate::report {
namespace {

std::string command_data(std::string_view line) { return replace_all(log_line(line), "%", "%25"); }

std::string command_property(std::string_view text) {
  return replace_all(replace_all(command_data(text), ":", "%3A"), ",", "%2C");
}

std::string workflow_command(std::string_view level, const Annotation& annotation) {
  constexpr std::size_t longest_message = 4000;
  std::string message;
  for (const std::string& line : annotation.message) {
    if (const std::string data = command_data(line); message.size() + data.size() <= longest_message) {
      message += (message.empty() ? "" : "%0A") + data;
    }
  }
  const auto& [file, line] = annotation.location;
  return fmt::format("::{} {}title={}::{}\n", level,
                     file.empty() ? "" : fmt::format("file={},line={},", command_property(file), line),
                     command_property(annotation.title), message);
}

}  // namespace

std::string result_github(const Result& result, const RenderOptions& /*options*/) {
  constexpr std::size_t most_of_a_level = 10;  // GitHub drops any more from one step.
  constexpr std::array<std::string_view, 3> levels{"error", "warning", "notice"};
  std::array<std::size_t, 3> counts{};
  std::string text;
  bool cut = false;
  for (const Annotation& annotation : annotations_of(result)) {
    const auto level = static_cast<std::size_t>(annotation.level);
    if (counts.at(level)++ < most_of_a_level) {
      text += workflow_command(levels.at(level), annotation);
    } else {
      cut = true;
    }
  }
  return cut ? text + "profgate: GitHub shows 10 annotations of each level; the other reports have the rest\n"
             : text;
}

}  // namespace profgate::report
