#include "report/common/widgets.hpp"

#include <fmt/core.h>

#include "profgate/symbols/name.hpp"
#include "report/common/html.hpp"
#include "report/common/source_link.hpp"

namespace profgate::report {

std::string table_widget(const DataTable& table) {
  JsonWriter json;
  json.flat_object([&] {
    json.key("headings").array([&] {
      for (const DataTable::Heading& heading : table.headings) {
        json.object([&] {
          json.member("title", heading.title);
          json.member("kind", heading.kind);
          json.member("unit", heading.unit);
        });
      }
    });
    json.member("sourceUrl", link_prefix(table.source_url));
    json.key("rows").array([&] {
      for (std::size_t row = 0; row < table.row_count; ++row) {
        json.array([&] { table.write_row(json, row); });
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

void write_place(JsonWriter& json, const Location& location) {
  const auto& [file, line] = location;
  if (file.empty()) {
    json.value(nullptr);
  } else {
    json.value(line == 0 ? file : fmt::format("{}:{}", file, line));
  }
}

std::string flame_widget(const FlameGraph& graph) {
  if (graph.nodes.empty()) {
    return {};
  }
  JsonWriter json;
  json.flat_object([&] {
    json.member("unit", graph.unit);
    json.member("differential", graph.differential);
    json.key("nodes").array([&] {
      for (const FlameNode& node : graph.nodes) {
        json.array([&] {
          node.parent == StackNode::root ? json.value(nullptr) : json.value(node.parent);
          json.value(node.function);
          json.value(node.base);
          json.value(node.candidate);
          json.value(short_name(node.function, 40));
        });
      }
    });
  });
  const std::string_view note =
      graph.estimated
          ? "<p class=\"dim\"><span class=\"tag\">Estimated</span> This graph is unfolded from a call "
            "graph: a function's cost is shared out among its callers.</p>\n"
          : "";
  return std::string(note) + html_widget("flame", std::move(json).finish());
}

}  // namespace profgate::report
