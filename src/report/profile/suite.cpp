// Many workloads of one recording: a row for each, and in JSON and HTML also their profiles.
#include <fmt/core.h>

#include "profgate/util/error.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "report/common/html.hpp"
#include "report/common/markdown.hpp"
#include "report/common/terminal.hpp"
#include "report/common/workload_names.hpp"
#include "report/profile/renderers.hpp"
#include "report/result/wording.hpp"

namespace profgate::report {
namespace {

constexpr std::string_view choose_workload = "`--workload NAME` shows the profile of one.";

std::string mean_seconds(const Evidence& evidence, double ProcessUsage::* figure) {
  double mean = 0;
  for (const ProcessUsage& run : evidence.usage) {
    mean += run.*figure / static_cast<double>(evidence.usage.size());
  }
  return mean > 0 ? format_amount(mean, "seconds") : "";
}

std::string views_noun(std::span<const EvidenceView> views) {
  std::vector<std::string_view> harnesses;
  for (const EvidenceView& view : views) {
    harnesses.emplace_back(view.evidence->provenance.harness);
  }
  return std::string(noun_for(harnesses));
}

Table workloads_table(std::span<const EvidenceView> views) {
  Table table{.headings = {{views_noun(views)},
                           {"total", true},
                           {"of"},
                           {"CPU time", true},
                           {"elapsed time", true},
                           {"runs", true},
                           {"costliest function"}}};
  for (const EvidenceView& view : views) {
    const Evidence& evidence = *view.evidence;
    auto& row = table.rows.emplace_back(
        std::vector<Phrase>{{workload_code(evidence.provenance.workload, 60)},
                            {},
                            {},
                            {mean_seconds(evidence, &ProcessUsage::cpu_seconds)},
                            {mean_seconds(evidence, &ProcessUsage::elapsed_seconds)},
                            {evidence.usage.empty() ? "" : std::to_string(evidence.usage.size())},
                            {}});
    if (!view.profiles.empty()) {
      const ProfileView& profile = view.profiles.front();
      row[1].text = format_amount(profile.whole[profile.metric], profile.ranking_metric().unit);
      row[2].text = event_words(profile.ranking_metric().name);
      row.back().text =
          profile.ran == 0 ? "" : function_code(profile.profile->symbol(profile.ranked.front()), 50);
    }
  }
  table.drop_empty_columns();
  return table;
}

std::string workloads_title(std::span<const EvidenceView> views) {
  const Evidence& first = *views.front().evidence;
  return fmt::format("{}: {}{}", as_code(first.source),
                     count_of(static_cast<double>(views.size()), views_noun(views)),
                     first.provenance.iterations == 0 ? "" : "; figures are for one iteration");
}

}  // namespace

std::string workloads_text(std::span<const EvidenceView> views, const RenderOptions& options) {
  Terminal terminal(options.colour);
  terminal.line(0, {{workloads_title(views), Tone::strong}});
  terminal.table(2, workloads_table(views));
  terminal.gap();
  terminal.line(2, {{std::string(choose_workload), Tone::dim}});
  return std::move(terminal).finish();
}

std::string workloads_markdown(std::span<const EvidenceView> views, const RenderOptions& /*options*/) {
  return fmt::format("### {}\n\n{}{}\n", markdown_text({workloads_title(views)}),
                     markdown_table(workloads_table(views)), choose_workload);
}

std::string workloads_folded(std::span<const EvidenceView> views, const RenderOptions& /*options*/) {
  throw Error(fmt::format("folded stacks are for one workload, and {} has {}", views.front().evidence->source,
                          views.size()),
              "choose one with --workload");
}

std::string workloads_html(std::span<const EvidenceView> views, const RenderOptions& options) {
  std::string body = html_banner({"PROFILE"}, workloads_title(views)) +
                     html_section({"Each " + views_noun(views)}, html_table(workloads_table(views)));
  for (const EvidenceView& view : views) {
    body += html_details({workload_code(view.evidence->provenance.workload, 200)},
                         profile_sections(view, options));
  }
  return html_page({.title = "Profile " + as_code(views.front().evidence->source),
                    .body = std::move(body),
                    .assets = {"table.js", "flame.js"}});
}

}  // namespace profgate::report
