#include "policy/field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "profgate/util/text.hpp"

namespace profgate::language {
namespace {

std::string what_was_found(const Node& node) {
  switch (node.kind) {
    case Node::Kind::scalar:
      return excerpt(node.text);
    case Node::Kind::list:
      return "a list";
    case Node::Kind::map:
      return "keys and values";
    case Node::Kind::null:
      break;
  }
  return "nothing";
}

Error wrong_shape(const Field& field, std::string_view wanted, std::string_view cure) {
  const std::string place = &field.key() == &field.value() ? "" : " for " + excerpt(field.key().text);
  return field.error(fmt::format("expected {}{}, found {}", wanted, place, what_was_found(field.value())),
                     cure);
}

void refuse_typography(const Node& node) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> marks{{
      {"\u00a0", "a no-break space"},
      {"\u200b", "a zero-width space"},
      {"\u2018", "a curly quote"},
      {"\u2019", "a curly quote"},
      {"\u201c", "a curly quote"},
      {"\u201d", "a curly quote"},
  }};
  for (const auto& [mark, name] : marks) {
    if (contains(node.text, mark)) {
      throw Error(node.position, fmt::format("{} holds {}", excerpt(node.text), name),
                  "type it again with plain spaces and straight quotes");
    }
  }
}

Error unknown_key(const Field& entry, bool in_braces, const Words& keys) {
  const std::string& key = entry.key().text;
  std::string cure = suggest(key, keys);
  if (in_braces && entry.value().kind == Node::Kind::null && !nearest_spelling(key, keys)) {
    cure = contains(key, ":") ? "put a space after the colon"
                              : "inside {}, a comma ends the value; put a value that holds one in quotes";
  } else if (key == "<<") {
    cure = "YAML's merge key is not supported; write the keys out";
  }
  return {entry.key().position, "unknown key " + excerpt(key), cure};
}

}  // namespace

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
  if (const auto nearest = nearest_spelling(word, choices)) {
    return fmt::format("did you mean '{}'?", *nearest);
  }
  return "expected one of: " + join(std::vector<std::string>(choices.begin(), choices.end()), ", ");
}

Error Field::error(std::string_view message, std::string_view cure) const {
  // yaml-cpp places a missing value at whatever follows it.
  return {(value_->kind == Node::Kind::null ? key_ : value_)->position, message, cure};
}

bool Field::is_none() const { return value_->kind == Node::Kind::scalar && value_->text == "none"; }

std::string Field::text() const {
  if (value_->kind == Node::Kind::list || value_->kind == Node::Kind::map) {
    throw wrong_shape(*this, "one value", "if it is one, put it in quotes");
  }
  std::string text(trim(valid_utf8(value_->text)));
  if (text.empty()) {
    throw error(excerpt(key_->text) + " has no value", "give it one, or remove it");
  }
  return text;
}

std::string Field::word() const {
  refuse_typography(*value_);
  if (valid_utf8(value_->text) != value_->text) {
    throw error(excerpt(value_->text) + " is not valid UTF-8", "save the rules as UTF-8 text");
  }
  return text();
}

std::size_t Field::choice(const Words& choices) const {
  const std::string given = word();
  const auto found = std::ranges::find(choices, given);
  if (found == choices.end()) {
    throw error(fmt::format("{} cannot be {}", excerpt(key_->text), excerpt(given)), suggest(given, choices));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

std::vector<Field> Field::items() const {
  if (value_->kind == Node::Kind::map) {
    throw wrong_shape(*this, "a list", "start each item with '- '");
  }
  if (value_->kind == Node::Kind::scalar) {
    return {*this};
  }
  std::vector<Field> items;
  items.reserve(value_->children.size());
  for (const Node& item : value_->children) {
    items.emplace_back(*key_, item);
  }
  return items;
}

std::vector<Field> Field::entries(std::string_view example) const {
  refuse_typography(*value_);
  if (value_->kind == Node::Kind::scalar || value_->kind == Node::Kind::list) {
    throw wrong_shape(*this, "keys and values", fmt::format("write it like this: {}", example));
  }
  std::vector<Field> entries;
  for (std::size_t i = 0; i < value_->children.size(); i += 2) {
    refuse_typography(value_->children[i]);
    entries.emplace_back(value_->children[i], value_->children[i + 1]);
  }
  return entries;
}

Section::Section(const Field& field, const Words& keys, std::string_view example)
    : field_(field), entries_(field.entries(example)) {
  for (const Field& entry : entries_) {
    if (std::ranges::find(keys, entry.key().text) == keys.end()) {
      throw unknown_key(entry, field.value().flow, keys);
    }
  }
}

std::optional<Field> Section::find(std::string_view key) const {
  const auto found =
      std::ranges::find_if(entries_, [&](const Field& entry) { return entry.key().text == key; });
  return found == entries_.end() ? std::nullopt : std::optional(*found);
}

Field Section::require(std::string_view key, std::string_view cure) const {
  if (const auto found = find(key)) {
    return *found;
  }
  throw field_.error(fmt::format("this entry of {} has no '{}'", excerpt(field_.key().text), key), cure);
}

std::string Section::text_or_empty(std::string_view key) const {
  const auto found = find(key);
  return found ? found->text() : "";
}

std::string Section::word_or_empty(std::string_view key) const {
  const auto found = find(key);
  return found ? found->word() : "";
}

}  // namespace profgate::language
