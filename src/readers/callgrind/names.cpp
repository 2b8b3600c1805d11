#include "readers/callgrind/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "profgate/util/text.hpp"

namespace profgate::readers::callgrind {
namespace {

/// Whether the text after an apostrophe starts with a depth of recursion, and not a character such as '7'.
bool starts_with_depth(std::string_view text) {
  const auto digits = text.substr(0, text.find('\''));
  return parse_u64(digits) && text.substr(digits.size()).find_first_of(">,) ") != 1;
}

/// Passes over the apostrophes of Rust's lifetimes ("<&'a str>") and of quotations ("f::'lambda'()").
std::size_t find_context_suffix(std::string_view name, bool from_callgrind) {
  for (auto at = name.find('\'', 1); at != std::string_view::npos; at = name.find('\'', at + 1)) {
    const auto after = name.substr(at + 1);
    if (starts_with_depth(after)) {
      return at;
    }
    if (name[at - 1] == ':') {
      at = std::min(name.find('\'', at + 1), name.size());
    } else if (from_callgrind && !contains("<&( ", name.substr(at - 1, 1)) && !after.empty() &&
               !contains(">,)' ", after.substr(0, 1))) {
      return at;
    }
  }
  return name.size();
}

/// 12 for "(12)". Other text in parentheses, such as "(below main)", is a name.
std::optional<std::uint64_t> parse_id(std::string_view text) {
  return text.starts_with('(') && text.ends_with(')') ? parse_u64(text.substr(1, text.size() - 2))
                                                      : std::nullopt;
}

}  // namespace

Name NameTable::find(std::uint64_t id, const InputPosition& where) const {
  const auto known = by_id_.find(id);
  if (known == by_id_.end() && kind_ == Kind::path) {
    return {};  // Older versions never define the id of an unknown file or object.
  }
  if (known == by_id_.end()) {
    throw Error(where, fmt::format("the name ({}) was never defined", id),
                "lines are missing from the file; record it again");
  }
  return known->second;
}

Name NameTable::intern(std::string_view text, bool from_callgrind, StringPool& strings,
                       const InputPosition& where) const {
  if (kind_ == Kind::path) {
    return {text == "???" ? StringId::empty : strings.intern(text)};
  }
  const auto function = text.substr(0, find_context_suffix(text, from_callgrind || text.starts_with('(')));
  const auto suffixes = text.substr(std::min(function.size() + 1, text.size()));
  const auto id = parse_id(function);  // --compress-mangled writes "(12)'2'(8)".
  return {id ? find(*id, where).text : strings.intern(function.empty() ? "???" : function),
          parse_u64(suffixes.substr(0, suffixes.find('\''))).has_value()};
}

Name NameTable::read(std::string_view text, bool from_callgrind, StringPool& strings,
                     const InputPosition& where) {
  text = trim(text);
  const auto first_word = text.substr(0, text.starts_with('(') ? text.find(')') + 1 : 0);
  const auto id = parse_id(first_word);
  if (!id || text.substr(first_word.size()).starts_with('\'')) {
    return intern(text, from_callgrind, strings, where);
  }
  if (first_word.size() == text.size()) {
    return find(*id, where);
  }
  const Name name = intern(trim(text.substr(first_word.size())), from_callgrind, strings, where);
  by_id_[*id] = name;
  return name;
}

}  // namespace profgate::readers::callgrind
