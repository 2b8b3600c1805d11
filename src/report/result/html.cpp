// The comparison as one offline page.
#include "report/common/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profgate/match/match.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "report/common/source_link.hpp"
#include "report/common/widgets.hpp"
#include "report/result/headline.hpp"
#include "report/result/renderers.hpp"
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
  facts += html_fact("Was",
                     finding.base_function.empty() ? "" : html_text({function_code(finding.base_function)}));
  facts += html_fact(finding.status == Status::accepted ? "Waiver" : "Next", html_text({finding.advice}));
  return fmt::format(
      "<article class=\"finding {0}\">\n<h3><span class=\"tag {0}\">{1}</span> <span "
      "title=\"{2}\">{3}</span> "
      "<span class=\"place\">{4}</span></h3>\n{5}<div "
      "class=\"columns\"><dl>\n{6}</dl>\n{7}</div></article>\n",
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
  return rest.empty() ? first
                      : fmt::format("{}<details><summary>{}</summary>\n{}</details>\n", first,
                                    count_of(static_cast<double>(count - unfolded), "more finding"), rest);
}

void write_row_figures(JsonWriter& json, const FunctionRow& row) {
  const double base = row.base.value_or(0);
  const double growth = row.candidate.value_or(0) - base;
  json.value(base == 0 ? std::nullopt : std::optional(growth / std::abs(base)));
  json.value(growth);
  row.interval ? json.values(std::array{row.interval->low, row.interval->high}) : json.value(nullptr);
  json.value(row.base);
  json.value(row.candidate);
  json.value(row.base_calls);
  json.value(row.candidate_calls);
}

RowSubject subject_of(const FunctionRow& row) {
  const bool is_usual = row.match == describe(MatchReason::symbol);
  return {row.function, row.location, is_usual ? std::string_view() : row.match};
}

double noise_of(const WorkloadResult& workload, const Breakdown& breakdown) {
  const auto total = std::ranges::find(workload.totals, breakdown.event, &Total::event);
  return total == workload.totals.end() || !total->interval
             ? 0
             : (total->interval->high - total->interval->low) / 2;
}

std::string html_breakdown(const std::string& prefix, const Breakdown& breakdown, double noise,
                           const std::string& source_url) {
  const std::string event = event_words(breakdown.event);
  const std::string& unit = breakdown.unit;
  const FunctionTable table{
      .headings = {{"change", "change"},
                   {"growth", "growth", unit},
                   {"likely range", "interval", unit},
                   {"baseline", "amount", unit},
                   {"candidate", "amount", unit},
                   {"calls before", "amount"},
                   {"calls after", "amount"}},
      .row_count = breakdown.rows.size(),
      .subject = [&](std::size_t row) { return subject_of(breakdown.rows[row]); },
      .write_figures = [&](JsonWriter& json,
                           std::size_t row) { write_row_figures(json, breakdown.rows[row]); },
      .source_url = source_url};
  return html_section({fmt::format("{}Where the {} went", prefix, event)},
                      flame_widget({.nodes = breakdown.flame,
                                    .unit = unit,
                                    .differential = true,
                                    .estimated = breakdown.flame_estimated,
                                    .noise = noise})) +
         html_section({fmt::format("{}Self {} by function", prefix, event)}, table_widget(table));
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
  if (const WorkloadResult& only = result.workloads.front(); result.workloads.size() == 1) {
    about = fmt::format("{} -> {} · {}", side_words(only.base), side_words(only.candidate), about);
  }
  std::string body = html_banner(badge, answer) + html_aside(about);
  body += html_findings(result, options.source_url);
  body += html_section({"Totals"}, html_table(totals_table(result)) + html_remarks(result));
  for (const WorkloadResult& workload : result.workloads) {
    for (const Breakdown& breakdown : workload.breakdowns) {
      body += html_breakdown(workload_prefix(result, workload.name), breakdown, noise_of(workload, breakdown),
                             options.source_url);
    }
  }
  body += html_next_steps(result);
  return html_page(
      {.title = badge.text + ": " + answer, .body = std::move(body), .assets = {"table.js", "flame.js"}});
}

}  // namespace profgate::report
