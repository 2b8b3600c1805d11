// profgate(1), in roff.
#include <fmt/core.h>

#include "cli/help/pages.hpp"
#include "profgate/util/text.hpp"
#include "profgate/util/version.hpp"

namespace profgate::cli {
namespace {

constexpr std::string_view man_opening = R"(.nh
.ad l
.SH NAME
profgate \- fail a build when a hot path gets slower
.SH SYNOPSIS
\fBprofgate\fR \fICOMMAND\fR [\fIOPTIONS\fR]
.SH DESCRIPTION
profgate compares two performance profiles function by function,
applies a project's rules, and names the function and line that got slower.
.SH COMMANDS
)";

constexpr std::string_view man_closing = R"(.SH EXIT STATUS
.TP
0
No limit is proven to be broken: the verdict is pass or inconclusive.
.TP
1
A regression.
.TP
2
No verdict: bad usage, bad rules, or data that cannot be trusted.
.SH FILES
.TP
.I .profgate.yml
The rules: the first such file from the working folder up to the git root.
.TP
.I PREFIX/share/profgate
The rule presets, their schema, and the examples.
.TP
.I PREFIX/share/doc/profgate
The manual.
.SH SEE ALSO
.BR gcov (1),
.BR gprof (1),
.BR perf (1),
.BR valgrind (1)
)";

std::string roff_line(std::string_view line) {
  std::string text = line.starts_with('.') ? "\\&" : "";
  for (const char c : line) {
    switch (c) {
      case '\\':
        text += "\\e";
        break;
      case '-':
        text += "\\-";
        break;
      case '\'':
        text += "\\(aq";
        break;
      default:
        text += c;
    }
  }
  return text;
}

/// An empty line starts a paragraph, and an indented one keeps its spaces.
std::string roff_text(std::string_view text) {
  std::string roff;
  for (const auto line : split(trim(text), '\n')) {
    if (line.starts_with(' ')) {
      roff += fmt::format(".nf\n{}\n.fi\n", roff_line(line));
    } else {
      roff += line.empty() ? ".PP\n" : roff_line(line) + "\n";
    }
  }
  return roff;
}

std::string man_section(const std::string& title, const HelpPage& page) {
  std::vector<std::string> forms;
  for (const auto form : split(page.usage, '\n')) {
    forms.push_back(fmt::format("\\fBprofgate {}\\fR\n", roff_line(form)));
  }
  std::string roff =
      fmt::format(".SS {}\n{}.PP\n{}", title, join(forms, ".br\n"), roff_text(page.description));
  for (const HelpPage::Option& option : page.options) {
    if (option.name != "--help") {
      roff += fmt::format(".TP\n\\fB{}\\fR{}\n{}",
                          roff_line(option.letter.empty() ? option.name : option.letter + ", " + option.name),
                          option.placeholder.empty() ? "" : " \\fI" + roff_line(option.placeholder) + "\\fR",
                          roff_text(option.purpose));
    }
  }
  return roff;
}

}  // namespace

std::string man_page(std::span<const CommandPages> commands) {
  std::string roff =
      fmt::format(".TH PROFGATE 1 \"\" \"profgate {}\" \"User Commands\"\n{}", version(), man_opening);
  for (const CommandPages& command : commands) {
    for (std::size_t page = 0; page < command.pages.size(); ++page) {
      roff += man_section(command.title(page), command.pages[page]);
    }
  }
  return roff.append(man_closing);
}

}  // namespace profgate::cli
