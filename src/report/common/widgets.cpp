#include "report/common/widgets.hpp"

#include <algorithm>
#include <array>

#include "profgate/symbols/name.hpp"
#include "report/common/html.hpp"
#include "report/common/source_link.hpp"

namespace profgate::report {
namespace {

/// Gives the short name, which stands in the row itself.
std::string write_subject(JsonWriter& json, const RowSubject& subject) {
  std::string label = short_name(subject.function, 56);
  json.array([&] {
    json.value(label == subject.function ? "" : subject.function);
    json.value(subject.location.file);
    json.value(subject.location.line);
    json.value(subject.remark);
    std::ranges::for_each(subject.blamed_lines, [&](const std::string& line) { json.value(line); });
  });
  return label;
}

void write_heading(JsonWriter& json, const FunctionTable::Heading& heading) {
  json.object([&] {
    json.member("title", heading.title);
    json.member("kind", heading.kind);
    json.member("unit", heading.unit);
  });
}

}  // namespace

std::string table_widget(const FunctionTable& table) {
  JsonWriter json;
  json.flat_object([&] {
    json.key("headings").array([&] {
      write_heading(json, {"function", "name"});
      for (const FunctionTable::Heading& heading : table.headings) {
        write_heading(json, heading);
      }
    });
    json.member("sourceUrl", link_prefix(table.source_url));
    std::vector<std::string> labels(table.row_count);
    json.key("subjects").array([&] {
      for (std::size_t row = 0; row < table.row_count; ++row) {
        labels[row] = write_subject(json, table.subject(row));
      }
    });
    json.key("rows").array([&] {
      for (std::size_t row = 0; row < table.row_count; ++row) {
        json.array([&] {
          json.value(labels[row]);
          table.write_figures(json, row);
        });
      }
    });
    json.member("edgeUnit", table.edge_unit);
    json.key("edges").array([&] {
      if (table.write_edges) {
        table.write_edges(json);
      }
    });
  });
  return html_widget("table", std::move(json).finish());
}

std::string flame_widget(const FlameGraph& graph) {
  if (graph.nodes.empty()) {
    return {};
  }
  JsonWriter json;
  json.flat_object([&] {
    json.member("unit", graph.unit);
    json.member("differential", graph.differential);
    json.member("noise", graph.noise);
    json.key("total");
    graph.total ? json.values(std::array{graph.total->base, graph.total->candidate}) : json.value(nullptr);
    json.key("culprits").values(graph.culprits);
    json.key("places").array([&] {
      for (const auto& entry : graph.places) {
        json.array([&] {
          json.value(entry.first);
          std::ranges::for_each(entry.second, [&](const std::string& place) { json.value(place); });
        });
      }
    });
    json.key("nodes").array([&] {
      for (const FlameNode& node : graph.nodes) {
        json.array([&] {
          node.parent == StackNode::root ? json.value(nullptr) : json.value(node.parent);
          json.value(node.function);
          json.value(node.base);
          json.value(node.candidate);
          const std::string plain = plain_name(node.function);
          json.value(short_name(plain, 60));
          json.value(short_name(unqualified(plain), 60));
        });
      }
    });
  });
  std::string note;
  if (graph.estimated) {
    note = R"(<span class="tag">Estimated</span> Unfolded from a call graph, not from recorded stacks. )";
  }
  if (std::ranges::all_of(graph.nodes,
                          [](const FlameNode& node) { return node.parent == StackNode::root; })) {
    note += "The profile has no call graph, so the functions stand side by side. ";
  }
  if (graph.noise > 0) {
    note += "Changes that look like noise are not marked.";
  }
  return (note.empty() ? note : R"(<p class="caption">)" + note + "</p>\n") +
         html_widget("flame", std::move(json).finish());
}

}  // namespace profgate::report
