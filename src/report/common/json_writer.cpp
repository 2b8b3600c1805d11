#include "report/common/json_writer.hpp"

#include <boost/json/serialize.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <utility>

#include "profgate/util/text.hpp"
#include "report/common/phrase.hpp"

namespace profgate::report {

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += ": ";
  after_key_ = true;
  return *this;
}

void JsonWriter::value(std::string_view text) {
  const auto is_literal = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '#'; };
  if (std::ranges::all_of(text, is_literal)) {
    token("\"");
    text_.append(text).push_back('"');
  } else {
    // A CI runner takes "##[" anywhere in its log for a command.
    token(replace_all(boost::json::serialize(boost::json::string_view(valid_utf8(text))), "##",
                      "\\u0023\\u0023"));
  }
}

void JsonWriter::value(double number) {
  if (!std::isfinite(number)) {
    value(nullptr);
  } else if (number == std::trunc(number) && std::abs(number) < 0x1p63) {
    value(static_cast<std::int64_t>(number));
  } else {
    std::array<char, 32> digits{};
    token({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }
}

std::string JsonWriter::finish() && {
  text_ += '\n';
  return std::move(text_);
}

void JsonWriter::open(char bracket, bool flat) {
  token({&bracket, 1});
  ++depth_;
  flat_ = flat_ || flat;
  first_ = true;
}

void JsonWriter::close(char bracket, bool was_flat) {
  --depth_;
  if (!flat_ && !first_) {
    break_line();
  }
  text_ += bracket;
  flat_ = was_flat;
  first_ = false;
}

void JsonWriter::token(std::string_view text) {
  if (!std::exchange(after_key_, false) && depth_ > 0) {
    if (!first_) {
      text_ += flat_ ? ", " : ",";
    }
    if (!flat_) {
      break_line();
    }
  }
  first_ = false;
  text_ += text;
}

void JsonWriter::break_line() { text_.append("\n").append(2 * depth_, ' '); }

}  // namespace profgate::report
