// Writes JSON as it goes, with no tree in memory.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace profgate::report {

// NOLINTBEGIN(misc-no-recursion): it goes only as deep as its caller's own data
/// Text comes out as valid UTF-8. A whole number has no fraction or exponent, any other is the shortest text
/// that reads back exactly, and NaN and infinity are null.
class JsonWriter {
 public:
  /// `content` writes the members or elements, each on a line of its own.
  void object(const std::invocable auto& content) { nest('{', '}', false, content); }
  void array(const std::invocable auto& content) { nest('[', ']', false, content); }
  /// The same on one line, with all that they hold.
  void flat_object(const std::invocable auto& content) { nest('{', '}', true, content); }
  void flat_array(const std::invocable auto& content) { nest('[', ']', true, content); }

  /// Names the next value, object or array.
  JsonWriter& key(std::string_view name);
  void member(std::string_view name, const auto& content) { key(name).value(content); }
  /// An array of plain values.
  void values(const auto& range) {
    array([&] {
      for (const auto& item : range) {
        value(item);
      }
    });
  }

  void value(std::nullptr_t) { token("null"); }
  void value(std::string_view text);
  void value(double number);
  template <std::integral Integer>
  void value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      token(number ? "true" : "false");
    } else {
      token(std::to_string(number));
    }
  }
  template <class Value>
  void value(const std::optional<Value>& maybe) {
    maybe ? value(*maybe) : value(nullptr);
  }
  /// Null for empty text or 0, which the model uses for "unknown".
  template <class Value>
  void known(std::string_view name, const Value& content) {
    content == Value{} ? member(name, nullptr) : member(name, content);
  }

  /// The document, with a final newline.
  [[nodiscard]] std::string finish() &&;

 private:
  void nest(char opening, char closing, bool flat, const auto& content) {
    const bool was_flat = flat_;
    open(opening, flat);
    content();
    close(closing, was_flat);
  }
  void open(char bracket, bool flat);
  void close(char bracket, bool was_flat);
  void token(std::string_view text);
  void break_line();

  std::string text_;
  std::size_t depth_ = 0;
  bool flat_ = false;
  bool first_ = true;  ///< Nothing is yet in the innermost object or array.
  bool after_key_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace profgate::report
