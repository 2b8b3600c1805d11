// The terminal report: the answer, its causes, then what was measured.
#include "profgate/util/text.hpp"

#include <fmt/core.h>

#include <utility>

#include "profgate/util/lists.hpp"
#include "report/common/source_link.hpp"
#include "report/common/terminal.hpp"
#include "report/result/headline.hpp"
#include "report/result/notes.hpp"
#include "report/result/renderers.hpp"
#include "report/result/suite.hpp"
#include "report/result/tables.hpp"
#include "report/result/waiver_entry.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

void print_finding(Terminal& terminal, const Result& result, const Finding& finding) {
  const std::string path = hot_path(finding, 3, " > ");
  const bool path_ends_here = !path.empty() && finding.path.back() == finding.function;
  const bool is_verdict = finding.status == Status::fail;
  terminal.gap();
  terminal.line(2, {{is_verdict ? "" : fmt::format("{}: ", name_of(finding.status)), tone_of(finding.status)},
                    {workload_prefix(result, finding.workload)},
                    {path_ends_here ? path : finding_subject(finding), Tone::strong},
                    {"    "},
                    place_phrase(finding.location)});
  terminal.paragraph(4, {finding_cause(finding)});
  if (!is_total(finding) || finding.cause.empty()) {
    terminal.paragraph(4, {finding_figures(finding), Tone::dim});
  }
  if (finding.status == Status::improved || finding.status == Status::accepted) {
    terminal.paragraph(4, {other_workloads(finding, 20)});
    terminal.paragraph(4, {finding.advice});
    return;
  }
  Table lines = lines_table(finding, 3, {});
  constexpr std::size_t growth_column = 3;  // It gives way to an arrow, between the two figures.
  for (auto& row : lines.rows) {
    row[growth_column] = std::exchange(row[growth_column - 1], {"->"});
  }
  for (Table::Heading& heading : lines.headings) {
    heading.title.clear();
  }
  terminal.table(6, lines);
  const auto print_edit = [&](std::string_view label, const Suspect& edit) {
    terminal.paragraph(4, {std::string(label) + suspect_words(edit)});
    if (!edit.change.empty()) {
      terminal.line(6, {{change_code(edit), Tone::dim}});
    }
  };
  if (finding.suspect) {
    print_edit("suspect: ", *finding.suspect);
  }
  for (const Suspect& edit : finding.other_edits) {
    print_edit("also edited: ", edit);
  }
  terminal.paragraph(4, {other_workloads(finding, 20)});
  terminal.paragraph(4, {finding.advice});
}

void print_suite(Terminal& terminal, const Result& result) {
  constexpr std::size_t most = 50;
  const Suite suite(result);
  const auto shown = first_items(suite.shown(), most);
  terminal.gap();
  terminal.line(2, {{suite.title(), Tone::dim}});
  terminal.table(2, suite.table(shown));
  if (suite.shown().size() > most) {
    terminal.line(
        2, {{left_out(suite.shown().size() - most, "row") + "; --format html has them all", Tone::dim}});
  }
  if (!suite.folded().empty()) {
    terminal.line(2, {{suite.folded_title(), Tone::dim}});
  }
}

void print_findings(Terminal& terminal, const Result& result) {
  constexpr std::size_t most = 20;
  std::size_t count = 0;
  for (const Finding& finding : result.findings) {
    if (needs_own_entry(result, finding) && count++ < most) {
      print_finding(terminal, result, finding);
    }
  }
  if (count > most) {
    terminal.gap();
    terminal.line(2,
                  {{left_out(count - most, "finding") + "; --format html or json has them all", Tone::dim}});
  }
}

void print_sentences(Terminal& terminal, std::string_view label, const std::vector<std::string>& sentences,
                     std::size_t most) {
  for (const std::string& sentence : first_items(sentences, most)) {
    terminal.paragraph(2, {std::string(label) + sentence});
  }
  if (sentences.size() > most) {
    terminal.line(2, {{std::string(label) + left_out(sentences.size() - most, "line"), Tone::dim}});
  }
}

/// At the margin, so that they can be pasted as they stand.
void print_waivers(Terminal& terminal, const Result& result) {
  constexpr std::size_t most_lines = 21;
  const auto lines = accept_lines(result);
  if (lines.empty()) {
    return;
  }
  terminal.gap();
  terminal.paragraph(2, {std::string(accept_advice)});
  for (const std::string& line : first_items(lines, most_lines)) {
    terminal.line(0, {{line}});
  }
  if (lines.size() > most_lines) {
    terminal.line(2, {{"# " + left_out(lines.size() - most_lines, "waiver") + "; --format html has them all",
                       Tone::dim}});
  }
}

}  // namespace

std::string result_text(const Result& result, const RenderOptions& options) {
  Terminal terminal(options.colour);
  terminal.line(0, {verdict_badge(result.verdict), {"  "}, {headline(result), Tone::strong}});
  if (!result.commit_note.empty()) {
    terminal.gap();
    terminal.paragraph(2, {result.commit_note});
  }
  if (is_suite(result)) {
    print_suite(terminal, result);
  }
  print_findings(terminal, result);
  terminal.gap();
  terminal.table(2, totals_table(result, 3));
  terminal.gap();
  print_sentences(terminal, "not a regression: ", harmless_changes(result), 10);
  print_sentences(terminal, "", total_notes(result), 20);
  print_sentences(terminal, "edit to the rules: ", result.rule_changes, 50);
  terminal.line(2, {{"rules: " + result.rules, Tone::dim}});
  print_waivers(terminal, result);
  return std::move(terminal).finish();
}

}  // namespace profgate::report
