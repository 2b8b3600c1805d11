// One profile as an offline page.
#include "report/common/html.hpp"

#include <algorithm>

#include "profgate/model/call_tree.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/lists.hpp"
#include "profgate/util/text.hpp"
#include "report/common/source_link.hpp"
#include "report/common/widgets.hpp"
#include "report/profile/renderers.hpp"
#include "report/profile/sections.hpp"

namespace profgate::report {
namespace {

std::string html_of(const Section& section) {
  return html_section({section.title}, html_table(section.table) + html_list(section.notes));
}

std::string profile_flame(const ProfileView& view) {
  const CallTree tree = build_call_tree(*view.profile, view.metric);
  std::vector<FlameNode> nodes;
  nodes.reserve(tree.nodes.size());
  FlameGraph graph{.unit = view.ranking_metric().unit,
                   .estimated = tree.estimated,
                   .total = BeforeAfter{0, view.whole[view.metric]}};
  for (const auto& [parent, function, cost] : tree.nodes) {
    nodes.push_back({.parent = parent,
                     .function = demangle(view.profile->symbol(function)),
                     .candidate = cost / view.divisor});
    graph.places[nodes.back().function] = {plain_text(place_phrase(view.locate(function)).text)};
  }
  graph.nodes = nodes;
  return flame_widget(graph);
}

std::string function_table(const ProfileView& view, std::size_t top, const std::string& source_url) {
  const Profile& profile = *view.profile;
  const InclusiveCosts& all = view.all[view.metric];
  const std::string& unit = view.ranking_metric().unit;
  const auto listed = first_items(view.ranked, top == 0 ? view.ran : std::min(top, view.ran));
  const auto subject = [&](std::size_t row) {
    return RowSubject{demangle(profile.symbol(listed[row])), view.locate(listed[row])};
  };
  const auto write_figures = [&](JsonWriter& json, std::size_t row) {
    const FunctionId id = listed[row];
    const auto self = value_at(view.self[view.metric], id);
    json.value(self);
    json.value(self && view.whole[view.metric] > 0 ? std::optional(*self / view.whole[view.metric])
                                                   : std::nullopt);
    json.value(value_at(all.functions, id));
    json.value(view.shown_calls(view.calls[id]));
  };
  const auto write_edges = [&](JsonWriter& json) {
    const auto place = places_in(listed, profile.functions.size());
    for (std::size_t i = 0; i < profile.edges.size(); ++i) {
      if (const Edge& edge = profile.edges[i]; place[edge.caller] && place[edge.callee]) {
        json.array([&] {
          json.value(place[edge.caller]);
          json.value(place[edge.callee]);
          json.value(view.shown_calls(edge.calls));
          json.value(value_at(all.edges, i));
        });
      }
    }
  };
  return table_widget(
      {.headings = {{"self", "amount", unit},
                    {"share", "bar"},
                    {all.estimated ? "with callees (estimate)" : "with callees", "amount", unit},
                    {"calls", "amount"}},
       .row_count = listed.size(),
       .subject = subject,
       .write_figures = write_figures,
       .source_url = source_url,
       .write_edges = write_edges,
       .edge_unit = unit});
}

}  // namespace

std::string profile_sections(const EvidenceView& view, const RenderOptions& options) {
  const std::size_t top = view.options.top;
  std::string body;
  for (const ProfileView& profile : view.profiles) {
    body += html_aside(profile_summary(profile, view.options.raw));
  }
  body += html_of({.title = "Warnings", .notes = view.warnings});
  for (const ProfileView& profile : view.profiles) {
    const std::string& event = profile.ranking_metric().name;
    body += html_section({"Where the " + event + " goes"}, profile_flame(profile));
    body += html_section({"Functions by " + event}, function_table(profile, top, options.source_url));
    body += html_of(hot_lines_section(profile, top == 0 ? 20 : top, options.source_url));
    body += html_of(cycles_section(profile, top == 0 ? 20 : top)) + html_of(working_set_section(profile));
  }
  return body + html_of(usage_section(*view.evidence)) +
         html_of(provenance_section(view.evidence->provenance));
}

std::string profile_html(const EvidenceView& view, const RenderOptions& options) {
  const std::string source = as_code(view.evidence->source);
  std::string body = html_banner({"PROFILE"}, source) + profile_sections(view, options);
  return html_page(
      {.title = "Profile " + source, .body = std::move(body), .assets = {"table.js", "flame.js"}});
}

}  // namespace profgate::report
