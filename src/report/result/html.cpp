// The comparison as one offline page.
#include "report/common/html.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "report/common/source_link.hpp"
#include "report/result/headline.hpp"
#include "report/result/html_breakdown.hpp"
#include "report/result/notes.hpp"
#include "report/result/renderers.hpp"
#include "report/result/suite.hpp"
#include "report/result/tables.hpp"
#include "report/result/waiver_entry.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

std::string html_fact(std::string_view label, const std::string& html) {
  return html.empty() ? html : fmt::format("<dt>{}</dt><dd>{}</dd>\n", label, html);
}

std::string html_finding(const Result& result, const Finding& finding, std::string_view source_url) {
  const std::string cause = finding_cause(finding);
  std::string facts;
  facts += html_fact("Hot path", html_text({hot_path(finding, 8, " -> ")}));
  const auto add_edit = [&](std::string_view label, const Suspect& edit) {
    facts += html_fact(label, fmt::format("{}, changed at {}{}{}", html_text({function_code(edit.function)}),
                                          html_text(place_phrase(edit.location, source_url)),
                                          edit.change.empty() ? "" : ": ", html_text({change_code(edit)})));
  };
  if (finding.suspect) {
    add_edit("Suspect", *finding.suspect);
  }
  for (const Suspect& edit : finding.other_edits) {
    add_edit("Also edited", edit);
  }
  facts += html_fact("Measured", html_text({finding_figures(finding)}));
  facts += html_fact("Also", html_text({other_workloads(finding, finding.also.size())}));
  facts += html_fact("Was",
                     finding.base_function.empty() ? "" : html_text({function_code(finding.base_function)}));
  facts += html_fact(finding.status == Status::accepted ? "Waiver" : "Next", html_text({finding.advice}));
  return fmt::format(
      "<article class=\"finding {0}\">\n"
      "<h3><span class=\"tag {0}\">{1}</span> <span title=\"{2}\">{3}</span> "
      "<span class=\"place\">{4}</span></h3>\n"
      "{5}<div class=\"columns\"><dl>\n{6}</dl>\n{7}</div></article>\n",
      tone_class(tone_of(finding.status)), name_of(finding.status), html_escaped(finding.function),
      html_text({workload_prefix(result, finding.workload) + finding_subject(finding)}),
      html_text(place_phrase(finding.location, source_url)),
      cause.empty() ? "" : "<p>" + html_text({cause}) + "</p>\n", facts,
      html_table(lines_table(finding, 10, source_url)));
}

std::string html_findings(const Result& result, std::string_view source_url) {
  constexpr std::size_t unfolded = 5;
  std::string first;
  std::string rest;
  std::size_t count = 0;
  for (const Finding& finding : result.findings) {
    if (needs_own_entry(result, finding)) {
      (count++ < unfolded ? first : rest) += html_finding(result, finding, source_url);
    }
  }
  return first + html_details({count_of(static_cast<double>(count - unfolded), "more finding")}, rest);
}

std::string html_suite(const Suite& suite) {
  return html_section({suite.title()},
                      html_table(suite.table(suite.shown())) +
                          html_details({suite.folded_title()}, html_table(suite.table(suite.folded()))));
}

/// Each workload's totals and functions, folded away but for the worst.
std::string html_workloads(const Result& result, const Suite& suite, const std::string& source_url) {
  const auto all = [&](std::span<const SuiteRow> rows) {
    std::string html;
    for (const SuiteRow& row : rows) {
      if (row.workload != nullptr) {
        const Phrase word = standing_word(row.standing);
        html += html_details({fmt::format("{}: {}", workload_code(row.name, 200), word.text)},
                             html_section({"Totals"}, html_table(totals_table({&row, 1}))) +
                                 html_breakdowns(*row.workload, row.findings, source_url),
                             &row == suite.rows().data() && !suite.shown().empty());
      }
    }
    return html;
  };
  return fmt::format("<h2>Each {}</h2>\n{}{}", workload_noun(result), all(suite.shown()),
                     html_details({suite.folded_title()}, all(suite.folded())));
}

std::string html_remarks(const Result& result) {
  std::string html;
  const auto add = [&](std::string_view label, const std::vector<std::string>& sentences) {
    std::string lines;
    for (const std::string& sentence : sentences) {
      lines += "<div>" + html_text({sentence}) + "</div>";
    }
    html += html_fact(label, lines);
  };
  add("Could be missed", total_notes(result));
  add("Not a regression", harmless_changes(result));
  add("Edits to the rules", result.rule_changes);
  add("Warnings", result.warnings);
  return html.empty() ? html : "<dl class=\"remarks\">\n" + html + "</dl>\n";
}

std::string side_words(const SideSummary& side) {
  return as_code(side.source) + (side.commit.empty() ? "" : " at " + as_code(side.commit.substr(0, 12)));
}

std::string html_next_steps(const Result& result) {
  const auto waivers = accept_lines(result);
  return html_section({"How to reproduce"},
                      result.reproduce.empty() ? "" : html_lines({&result.reproduce, 1})) +
         html_section(
             {"How to accept"},
             waivers.empty() ? "" : "<p>" + html_escaped(accept_advice) + "</p>\n" + html_lines(waivers));
}

}  // namespace

std::string result_html(const Result& result, const RenderOptions& options) {
  const Phrase badge = verdict_badge(result.verdict);
  const std::string answer = headline(result);
  std::string about = "Rules: " + as_code(result.rules);
  const auto has_first_sides = [&](const WorkloadResult& one) {
    return one.base.source == result.workloads.front().base.source &&
           one.candidate.source == result.workloads.front().candidate.source;
  };
  if (!result.workloads.empty() && std::ranges::all_of(result.workloads, has_first_sides)) {
    const WorkloadResult& first = result.workloads.front();
    about = fmt::format("{} -> {} · {}", side_words(first.base), side_words(first.candidate), about);
  }
  std::string body = html_banner(badge, answer) + html_aside(about);
  body += result.commit_note.empty() ? "" : "<p>" + html_text({result.commit_note}) + "</p>\n";
  if (is_suite(result)) {
    const Suite suite(result);
    body += html_suite(suite) + html_findings(result, options.source_url);
    body += html_section({"Notes"}, html_remarks(result)) + html_workloads(result, suite, options.source_url);
  } else {
    body += html_findings(result, options.source_url);
    body += html_section({"Totals"}, html_table(totals_table(result, 1)) + html_remarks(result));
    body += html_breakdowns(result.workloads.front(), every_finding(result), options.source_url);
  }
  body += html_next_steps(result);
  return html_page(
      {.title = badge.text + ": " + answer, .body = std::move(body), .assets = {"table.js", "flame.js"}});
}

}  // namespace profgate::report
