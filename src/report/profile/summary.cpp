// One profile as text or as Markdown: the same sections, a screenful of each.
#include <fmt/core.h>

#include "profgate/util/text.hpp"
#include "report/common/markdown.hpp"
#include "report/common/terminal.hpp"
#include "report/profile/renderers.hpp"
#include "report/profile/sections.hpp"

namespace profgate::report {
namespace {

void visit_summary(const EvidenceView& view, std::string_view source_url, const auto& heading,
                   const auto& section) {
  const auto top_or = [&](std::size_t usual) { return view.options.top == 0 ? usual : view.options.top; };
  const auto visit = [&](const Section& one) {
    if (!one.empty()) {
      section(one);
    }
  };
  const std::string source = as_code(view.evidence->source);
  for (const ProfileView& profile : view.profiles) {
    heading(source + ": " + profile_summary(profile, view.options.raw));
    visit(flat_section(profile, top_or(20), source_url));
    visit(call_graph_section(profile, top_or(5), top_or(3)));
    visit(cycles_section(profile, top_or(5)));
    visit(working_set_section(profile));
    visit(hot_lines_section(profile, top_or(10), source_url));
  }
  if (view.profiles.empty()) {
    heading(source + ": process usage only");
  }
  visit(usage_section(*view.evidence));
  visit(provenance_section(view.evidence->provenance));
}

}  // namespace

std::string profile_text(const EvidenceView& view, const RenderOptions& options) {
  Terminal terminal(options.colour);
  const auto heading = [&](const std::string& sentence) {
    terminal.gap();
    terminal.line(0, {{sentence, Tone::strong}});
  };
  visit_summary(view, {}, heading, [&](const Section& section) {
    heading(section.title);
    if (!section.table.rows.empty()) {
      terminal.table(2, section.table);
    }
    for (const std::string& note : section.notes) {
      terminal.paragraph(2, {note, section.table.rows.empty() ? Tone::plain : Tone::dim});
    }
  });
  return std::move(terminal).finish();
}

std::string profile_markdown(const EvidenceView& view, const RenderOptions& options) {
  std::string text;
  const auto heading = [&](const std::string& sentence) {
    text += "### " + markdown_text({sentence}) + "\n\n";
  };
  const auto section = [&](const Section& one) {
    text += fmt::format("**{}**\n\n{}{}", markdown_text({one.title}), markdown_table(one.table),
                        markdown_list(one.notes, no_budget, "note"));
  };
  visit_summary(view, options.source_url, heading, section);
  if (!view.warnings.empty()) {
    section({.title = "Warnings", .notes = view.warnings});
  }
  text.pop_back();  // The last section's empty line.
  return text;
}

}  // namespace profgate::report
