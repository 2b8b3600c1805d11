// The Markdown report, which is also the pull request comment.
#include "report/common/markdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "profgate/util/text.hpp"
#include "report/common/source_link.hpp"
#include "report/result/headline.hpp"
#include "report/result/notes.hpp"
#include "report/result/renderers.hpp"
#include "report/result/suite.hpp"
#include "report/result/tables.hpp"
#include "report/result/waiver_entry.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

/// Bytes for each part. With the first line (under 3,000) and the fixed text, a comment stays under 60,000.
struct CommentBudget {
  static constexpr std::size_t findings = 14000;
  static constexpr std::size_t suite = 5000;  ///< Each of: the rows that are shown, and those folded away.
  static constexpr std::size_t totals = 3000;
  static constexpr std::size_t rule_changes = 4000;
  static constexpr std::size_t waivers = 5000;
  static constexpr std::size_t largest_changes = 3000;
  static constexpr std::size_t list = 2500;  ///< Each of: notes, harmless changes, improvements, warnings.
  static constexpr std::size_t code = 2500;  ///< Each of: the command, the waivers to paste.
};

std::string_view emoji_of(Tone tone) {
  if (tone == Tone::bad) {
    return "❌";
  }
  return tone == Tone::good ? "✅" : "⚠️";
}

std::string titled(std::string_view title, const std::string& body) {
  return body.empty() ? body : fmt::format("**{}**\n\n{}", title, body);
}

std::string markdown_finding(const Result& result, const Finding& finding, std::string_view source_url) {
  const std::string place = markdown_text(place_phrase(finding.location, source_url));
  std::string text =
      fmt::format("#### {} {}{}{}\n\n", emoji_of(tone_of(finding.status)),
                  markdown_text({workload_prefix(result, finding.workload) + finding_subject(finding)}),
                  place.empty() ? "" : " at " + place,
                  finding.status == Status::fail ? "" : fmt::format(" ({})", name_of(finding.status)));
  if (const std::string cause = finding_cause(finding); !cause.empty()) {
    text += markdown_text({cause}) + "\n\n";
  }
  std::string points;
  const auto point = [&](std::string_view label, const std::string& body) {
    points += body.empty() ? "" : fmt::format("- **{}:** {}\n", label, body);
  };
  point("Hot path", markdown_text({hot_path(finding, 6, " -> ")}));
  const auto edit_point = [&](std::string_view label, const Suspect& edit) {
    point(label, fmt::format("{}, changed at {}{}{}", markdown_text({function_code(edit.function)}),
                             markdown_text(place_phrase(edit.location, source_url)),
                             edit.change.empty() ? "" : ": ", markdown_text({change_code(edit)})));
  };
  if (finding.suspect) {
    edit_point("Suspect", *finding.suspect);
  }
  for (const Suspect& edit : finding.other_edits) {
    edit_point("Also edited", edit);
  }
  point("Measured", markdown_text({finding_figures(finding)}));
  point("Also", markdown_text({other_workloads(finding, 15)}));
  point("Next", markdown_text({finding.advice}));
  return text + (points.empty() ? "" : points + "\n") + markdown_table(lines_table(finding, 3, source_url));
}

std::string markdown_suite(const Result& result) {
  const Suite suite(result);
  const auto table = [&](std::span<const SuiteRow> rows) {
    return markdown_table(suite.table(rows), CommentBudget::suite);
  };
  return fmt::format(
      "**{}**\n\n{}{}", suite.title(), table(suite.shown()),
      suite.folded().empty() ? "" : markdown_details(suite.folded_title(), table(suite.folded())));
}

std::string markdown_findings(const Result& result, std::string_view source_url) {
  constexpr std::size_t unfolded = 3;
  std::vector<const Finding*> shown;
  for (const Finding& finding : result.findings) {
    if (finding.status <= Status::warn && needs_own_entry(result, finding)) {
      shown.push_back(&finding);
    }
  }
  const auto part = [&](std::size_t first, std::size_t count) {
    return markdown_items(count, CommentBudget::findings / 2, "finding", [&](std::size_t i) {
      return markdown_finding(result, *shown[first + i], source_url);
    });
  };
  if (shown.size() <= unfolded + 1) {
    return part(0, shown.size());
  }
  const std::size_t rest = shown.size() - unfolded;
  return part(0, unfolded) + markdown_details(fmt::format("{} more findings", rest), part(unfolded, rest));
}

std::vector<std::string> one_line_findings(const Result& result, Status status) {
  std::vector<std::string> lines;
  for (const Finding& finding : result.findings) {
    if (finding.status == status) {
      const std::string figures = finding_figures(finding);
      const std::string others = other_workloads(finding, 15);
      lines.push_back(fmt::format("{}{}: {}{}{}", workload_prefix(result, finding.workload),
                                  finding_subject(finding), figures.empty() ? finding.cause : figures,
                                  finding.advice.empty() ? "" : "; " + finding.advice,
                                  others.empty() ? "" : "; " + others));
    }
  }
  return lines;
}

std::string how_to_reproduce(const Result& result) {
  if (result.reproduce.empty()) {
    return {};
  }
  const std::string block = markdown_code_block("sh", std::array{result.reproduce});
  return markdown_details("How to reproduce",
                          block.size() <= CommentBudget::code
                              ? block
                              : "The command is too long to show; the JSON report has it.\n\n");
}

std::string how_to_accept(const Result& result) {
  const std::vector<std::string> all = accept_lines(result);
  if (all.empty()) {
    return {};
  }
  std::vector<std::string> lines;
  std::size_t bytes = 0;
  for (const std::string& line : all) {
    if (bytes + line.size() <= CommentBudget::code) {
      lines.push_back(line);
      bytes += line.size() + 1;
    }
  }
  const std::size_t missing = all.size() - lines.size();
  return markdown_details("How to accept",
                          std::string(accept_advice) + "\n\n" + markdown_code_block("yaml", lines) +
                              (missing > 0 ? "_" + left_out(missing, "waiver") + "._\n\n" : ""));
}

}  // namespace

std::string result_markdown(const Result& result, const RenderOptions& options) {
  const Phrase badge = verdict_badge(result.verdict);
  const auto list = [](const std::vector<std::string>& sentences, std::size_t budget = CommentBudget::list) {
    return markdown_list(sentences, budget, "line");
  };
  std::string text = fmt::format("### {} profgate {}: {}\n\n", emoji_of(badge.tone), badge.text,
                                 markdown_text({headline(result)}));
  text += result.commit_note.empty() ? "" : markdown_text({clip(result.commit_note, 1000)}) + "\n\n";
  text += is_suite(result) ? markdown_suite(result) : "";
  text += markdown_findings(result, options.source_url);
  text += titled("Totals", markdown_table(totals_table(result, 3), CommentBudget::totals));
  text += list(total_notes(result));
  text += titled("Not a regression", list(harmless_changes(result)));
  text += titled("Improved", list(one_line_findings(result, Status::improved)));
  text += titled("Accepted by a waiver",
                 list(one_line_findings(result, Status::accepted), CommentBudget::waivers));
  text += titled("Edits to the rules", list(result.rule_changes, CommentBudget::rule_changes));
  text += titled("Warnings", list(result.warnings));
  if (const Table changes = largest_changes(result, 15, options.source_url); !changes.rows.empty()) {
    text += markdown_details("Largest changes", markdown_table(changes, CommentBudget::largest_changes));
  }
  text += how_to_reproduce(result) + how_to_accept(result);
  return text + fmt::format("<sub>Rules: {}</sub>\n", markdown_text({as_code(clip(result.rules, 200))}));
}

}  // namespace profgate::report
