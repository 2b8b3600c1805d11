// GitLab's Code Quality report.
#include <array>

#include "profgate/util/text.hpp"
#include "report/common/json_writer.hpp"
#include "report/result/annotations.hpp"
#include "report/result/renderers.hpp"

namespace profgate::report {

std::string result_gitlab(const Result& result, const RenderOptions& /*options*/) {
  constexpr std::array<std::string_view, 3> severities{"critical", "minor", "info"};
  JsonWriter json;
  json.array([&] {
    for (const Annotation& annotation : annotations_of(result)) {
      json.object([&] {
        json.member("description", join(annotation.message, "; "));
        json.member("check_name", "profgate/" + annotation.rule);
        json.member("fingerprint", annotation.fingerprint);
        json.member("severity", severities.at(static_cast<std::size_t>(annotation.level)));
        json.key("location").flat_object([&] {
          json.member("path", annotation.file_or_rules());
          json.key("lines").object([&] { json.member("begin", annotation.location.line); });
        });
      });
    }
  });
  return std::move(json).finish();
}

}  // namespace profgate::report
