// Reads the YAML tree as the shapes that rules take, and says where and why when it is another shape.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "policy/yaml_tree.hpp"

namespace profgate::language {

using Words = std::vector<std::string_view>;

/// A value and the key that it is under. The tree must outlive it.
class Field {
 public:
  Field(const Node& key, const Node& value) : key_(&key), value_(&value) {}

  [[nodiscard]] const Node& key() const { return *key_; }
  [[nodiscard]] const Node& value() const { return *value_; }
  [[nodiscard]] Error error(std::string_view message, std::string_view cure) const;

  [[nodiscard]] bool is_none() const;
  /// Free text: trimmed, and not empty.
  [[nodiscard]] std::string text() const;
  /// As text(), for what has to match exactly: refuses the characters that word processors put in.
  [[nodiscard]] std::string word() const;
  /// The index of the value among `choices`.
  [[nodiscard]] std::size_t choice(const Words& choices) const;
  /// A list's items. No value is an empty list, and one scalar a list of one.
  [[nodiscard]] std::vector<Field> items() const;
  /// A map's values. No value is an empty map.
  [[nodiscard]] std::vector<Field> entries(std::string_view example) const;

 private:
  const Node* key_;
  const Node* value_;
};

/// A map with a fixed set of keys.
class Section {
 public:
  /// Throws on any other key. `example` shows the shape in messages.
  Section(const Field& field, const Words& keys, std::string_view example);

  [[nodiscard]] std::optional<Field> find(std::string_view key) const;
  [[nodiscard]] Field require(std::string_view key, std::string_view cure) const;
  // Empty if the key is absent.
  [[nodiscard]] std::string text_or_empty(std::string_view key) const;
  [[nodiscard]] std::string word_or_empty(std::string_view key) const;
  [[nodiscard]] const Field& field() const { return field_; }

 private:
  Field field_;
  std::vector<Field> entries_;
};

/// "did you mean ...?" or else the list of choices.
[[nodiscard]] std::string suggest(std::string_view word, std::span<const std::string_view> choices);

}  // namespace profgate::language
