#include "ci/job.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <cstdlib>

#include "profgate/util/error.hpp"
#include "profgate/util/input.hpp"

namespace profgate::ci {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

boost::json::value parse_or_null(std::string_view text) {
  boost::json::error_code problem;
  boost::json::parse_options options;
  options.allow_invalid_utf8 = true;
  return boost::json::parse(text, problem, {}, options);
}

std::string field(const boost::json::value& document, std::string_view pointer) {
  boost::json::error_code missing;
  const boost::json::value* value = document.find_pointer(pointer, missing);
  if (!value || value->is_null() || value->is_structured()) {
    return {};
  }
  return value->is_string() ? std::string(value->get_string()) : boost::json::serialize(*value);
}

boost::json::value github_event() {
  const std::string path = variable("GITHUB_EVENT_PATH");
  if (path.empty()) {
    return nullptr;
  }
  boost::json::value event = parse_or_null(Input::open(path).content());
  if (!event.is_object()) {
    throw Error({.file = path}, "expected a JSON object", "GITHUB_EVENT_PATH must name the workflow's event");
  }
  return event;
}

}  // namespace profgate::ci
