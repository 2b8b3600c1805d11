// Reads CMake's JSON files leniently: what is absent, damaged or of another type is empty.
#pragma once

#include <boost/json.hpp>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "profgate/util/input.hpp"

namespace profgate::cli::starter {

using Json = boost::json::value;

[[nodiscard]] inline Json read_json(const std::filesystem::path& path) {
  std::error_code ignored;
  boost::json::parse_options options;
  options.allow_comments = true;
  return std::filesystem::is_regular_file(path, ignored)
             ? boost::json::parse(Input::open(path).content(), ignored, {}, options)
             : Json();
}

[[nodiscard]] inline const Json& member(const Json& value, std::string_view key) {
  static const Json none;
  const Json* found = value.is_object() ? value.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : none;
}

[[nodiscard]] inline std::string text_of(const Json& value) {
  return value.is_string() ? std::string(value.get_string()) : std::string();
}

/// Any other value is a list of one.
[[nodiscard]] inline std::span<const Json> items_of(const Json& value) {
  if (value.is_array()) {
    return {value.get_array().data(), value.get_array().size()};
  }
  return {&value, value.is_null() ? 0U : 1U};
}

}  // namespace profgate::cli::starter
