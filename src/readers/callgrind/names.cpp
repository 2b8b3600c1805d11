#include "readers/callgrind/names.hpp"

#include <fmt/core.h>

#include "profgate/util/text.hpp"

namespace profgate::readers::callgrind {
namespace {

/// Passes over the apostrophes of Rust's lifetimes ("<&'a str>") and of LLVM's "f::'lambda'()".
std::size_t find_context_suffix(std::string_view name) {
  for (auto at = name.find('\'', 1); at != std::string_view::npos; at = name.find('\'', at + 1)) {
    const bool before_digit = at + 1 < name.size() && is_digit(name[at + 1]);
    if (name[at - 1] == ':') {
      at = std::min(name.find('\'', at + 1), name.size());
    } else if (before_digit || !contains("<& ", name.substr(at - 1, 1))) {
      return at;
    }
  }
  return name.size();
}

}  // namespace

Name NameTable::intern(std::string_view text, StringPool& strings) const {
  if (kind_ == Kind::path) {
    return {text == "???" ? StringId::empty : strings.intern(text)};
  }
  const auto end = find_context_suffix(text);
  const auto suffixes = text.substr(std::min(end + 1, text.size()));
  return {strings.intern(text.substr(0, end)),
          parse_u64(suffixes.substr(0, suffixes.find('\''))).has_value()};
}

Name NameTable::read(std::string_view text, StringPool& strings, const InputPosition& where) {
  text = trim(text);
  const auto close = text.starts_with('(') ? text.find(')') : std::string_view::npos;
  const auto id = close == std::string_view::npos ? std::nullopt : parse_u64(text.substr(1, close - 1));
  if (!id) {
    return intern(text, strings);
  }
  if (close + 1 < text.size()) {
    return by_id_[*id] = intern(trim(text.substr(close + 1)), strings);
  }
  const auto known = by_id_.find(*id);
  if (known == by_id_.end()) {
    throw Error(where, fmt::format("the name ({}) was never defined", *id),
                "lines are missing from the file; record it again");
  }
  return known->second;
}

}  // namespace profgate::readers::callgrind
