// YAML text to a small tree that knows where each value was written. Keeps yaml-cpp in one source file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/util/error.hpp"

namespace profgate::language {

struct Node {  // NOLINT(misc-no-recursion): copying is as deep as the tree, which parse_yaml bounds
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  InputPosition position{};
  std::size_t offset = 0;  ///< Of its first byte in the text.
  bool flow = false;       ///< Written in [] or {}.
  std::string text{};
  std::vector<Node> children{};  ///< A list's items; a map's keys and values in turn.
};

/// The text must hold at most one document, and `file` must outlive the tree. Aliases are expanded.
/// Keys are scalars, and none is repeated but `accept`: reports offer waivers under that key, to be pasted.
[[nodiscard]] Node parse_yaml(std::string_view text, std::string_view file);

/// A value that YAML reads back as `text`, also inside [] and {}. On one line.
[[nodiscard]] std::string yaml_scalar(std::string_view text);

}  // namespace profgate::language
