#include "report/result/exact_json.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/value_stack.hpp>

#include <algorithm>
#include <limits>
#include <string>

#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate::report {
namespace {

/// Builds the document as Boost's own handler does, but reads each double from its text.
struct ExactHandler {
  using Text = boost::json::string_view;
  using Code = boost::system::error_code;

  static constexpr std::size_t max_object_size = boost::json::object::max_size();
  static constexpr std::size_t max_array_size = boost::json::array::max_size();
  static constexpr std::size_t max_key_size = boost::json::string::max_size();
  static constexpr std::size_t max_string_size = boost::json::string::max_size();

  boost::json::value_stack stack;

  template <class... Parameters>
  bool push(void (boost::json::value_stack::*method)(Parameters...),
            std::type_identity_t<Parameters>... values) {
    (stack.*method)(values...);
    return true;
  }
  using Stack = boost::json::value_stack;

  static bool on_document_begin(Code& /*code*/) { return true; }
  static bool on_document_end(Code& /*code*/) { return true; }
  static bool on_object_begin(Code& /*code*/) { return true; }
  static bool on_array_begin(Code& /*code*/) { return true; }
  static bool on_comment_part(Text /*text*/, Code& /*code*/) { return true; }
  static bool on_comment(Text /*text*/, Code& /*code*/) { return true; }
  // The whole document is parsed at once, so only a number that ends it comes in parts.
  static bool on_number_part(Text /*text*/, Code& /*code*/) { return true; }

  bool on_object_end(std::size_t size, Code& /*code*/) { return push(&Stack::push_object, size); }
  bool on_array_end(std::size_t size, Code& /*code*/) { return push(&Stack::push_array, size); }
  bool on_key_part(Text text, std::size_t /*size*/, Code& /*code*/) { return push(&Stack::push_chars, text); }
  bool on_key(Text text, std::size_t /*size*/, Code& /*code*/) { return push(&Stack::push_key, text); }
  bool on_string_part(Text text, std::size_t /*size*/, Code& /*code*/) {
    return push(&Stack::push_chars, text);
  }
  bool on_string(Text text, std::size_t /*size*/, Code& /*code*/) { return push(&Stack::push_string, text); }
  bool on_int64(std::int64_t number, Text /*text*/, Code& /*code*/) {
    return push(&Stack::push_int64, number);
  }
  bool on_uint64(std::uint64_t number, Text /*text*/, Code& /*code*/) {
    return push(&Stack::push_uint64, number);
  }
  bool on_bool(bool truth, Code& /*code*/) { return push(&Stack::push_bool, truth); }
  bool on_null(Code& /*code*/) { return push(&Stack::push_null); }
  bool on_double(double /*rounded*/, Text text, Code& /*code*/) {
    return push(&Stack::push_double, parse_double(text).value_or(std::numeric_limits<double>::infinity()));
  }
};

}  // namespace

boost::json::value parse_exact_json(const Input& input, std::string_view cure) {
  const std::string_view text = input.content();
  boost::json::basic_parser<ExactHandler> parser{boost::json::parse_options()};
  parser.handler().stack.reset(boost::json::make_shared_resource<boost::json::monotonic_resource>());
  boost::system::error_code code;
  const std::size_t used = parser.write_some(false, text.data(), text.size(), code);
  if (code || used != text.size()) {
    const auto line = 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, used), '\n'));
    throw Error({.file = input.name(), .line = line},
                "not valid JSON: " + (code ? code.message() : "extra data"), cure);
  }
  return parser.handler().stack.release();
}

}  // namespace profgate::report
