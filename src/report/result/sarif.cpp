// SARIF 2.1.0, as GitHub code scanning takes it.
#include <array>
#include <set>

#include "profgate/util/text.hpp"
#include "profgate/util/url.hpp"
#include "profgate/util/version.hpp"
#include "report/common/json_writer.hpp"
#include "report/result/annotations.hpp"
#include "report/result/renderers.hpp"

namespace profgate::report {
namespace {

/// In a message, "[text](target)" is a link and "{0}" a placeholder.
void sarif_message(JsonWriter& json, std::string_view key, std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == '\\') {
      escaped += '\\';
    }
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  json.key(key).flat_object([&] { json.member("text", escaped); });
}

void sarif_driver(JsonWriter& json, const std::vector<Annotation>& annotations) {
  std::set<std::string> rules;
  for (const Annotation& annotation : annotations) {
    rules.insert(annotation.rule);
  }
  json.member("name", "profgate");
  json.member("version", version());
  json.key("rules").array([&] {
    for (const std::string& rule : rules) {
      json.object([&] {
        json.member("id", rule);
        sarif_message(json, "shortDescription", "Performance rule: " + rule);
        sarif_message(json, "fullDescription",
                      "The candidate's profile is held against the baseline's by this rule.");
        sarif_message(json, "help",
                      "'profgate explain FUNCTION BASE NEW' shows the evidence. If the cost is intended, "
                      "'profgate accept BASE NEW --reason TEXT' writes a waiver.");
        json.key("properties").flat_object([&] { json.key("tags").values(std::array{"performance"}); });
      });
    }
  });
}

void sarif_result(JsonWriter& json, const Annotation& annotation) {
  constexpr std::array<std::string_view, 3> levels{"error", "warning", "note"};
  const std::uint32_t line = annotation.location.line;
  json.member("ruleId", annotation.rule);
  json.member("level", levels.at(static_cast<std::size_t>(annotation.level)));
  sarif_message(json, "message", join(annotation.message, "\n"));
  json.key("locations").array([&] {
    json.flat_object([&] {
      json.key("physicalLocation").object([&] {
        json.key("artifactLocation").object([&] {
          json.member("uri", percent_encoded(annotation.file_or_rules(), "/"));
        });
        json.key("region").object([&] {
          json.member("startLine", line);
          json.member("startColumn", 1);
          json.member("endLine", line);
          json.member("endColumn", 2);
        });
      });
    });
  });
}

}  // namespace

std::string result_sarif(const Result& result, const RenderOptions& /*options*/) {
  const std::vector<Annotation> annotations = annotations_of(result);
  JsonWriter json;
  const auto run = [&] {
    json.key("tool").object([&] { json.key("driver").object([&] { sarif_driver(json, annotations); }); });
    json.key("results").array([&] {
      for (const Annotation& annotation : annotations) {
        json.object([&] { sarif_result(json, annotation); });
      }
    });
  };
  json.object([&] {
    json.member("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json.member("version", "2.1.0");
    json.key("runs").array([&] { json.object(run); });
  });
  return std::move(json).finish();
}

}  // namespace profgate::report
