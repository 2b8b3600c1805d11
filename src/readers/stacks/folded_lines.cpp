#include "readers/stacks/folded_lines.hpp"

#include <algorithm>

#include "profgate/util/text.hpp"

namespace profgate::readers::stacks {
namespace {

/// How far from a semicolon to look for the brackets around it.
constexpr std::size_t longest_type = 1000;

bool is_jvm_type_part(char c) { return is_identifier_part(c) || c == '/' || c == '.'; }

/// "[u8; 32]", or GCC's "[with T = int; U = char]".
bool is_in_square_brackets(std::string_view before, std::string_view after) {
  std::size_t depth = 0;
  for (auto c = before.rbegin(); c != before.rend() && after.starts_with(' '); ++c) {
    if (*c == '[' && depth-- == 0) {
      return contains(after, "]");
    }
    depth += *c == ']' ? 1 : 0;
  }
  return false;
}

/// "Ljava/util/Map;::get", or a type in the descriptor "get(Ljava/lang/Object;I)Ljava/lang/Object;".
bool ends_jvm_type(std::string_view before, std::string_view after) {
  if (after.starts_with("::")) {
    return before.starts_with('L') && std::ranges::all_of(before, is_jvm_type_part);
  }
  const auto is_descriptor_part = [](char c) { return is_jvm_type_part(c) || c == '[' || c == ';'; };
  const auto bracket = std::ranges::find_if_not(before.rbegin(), before.rend(), is_descriptor_part);
  const std::string_view types(bracket.base(), before.end());
  if (bracket == before.rend() || !contains(types, "L") || types.ends_with(';')) {
    return false;
  }
  if (*bracket == ')') {
    return (types.starts_with('L') || types.starts_with('[')) &&
           (after.starts_with(';') || after.starts_with("_["));
  }
  const auto* const end = std::ranges::find_if_not(after, is_descriptor_part);
  return *bracket == '(' && end != after.end() && *end == ')';
}

}  // namespace

/// Frames may contain spaces, so the weight is whatever follows the last one.
std::optional<FoldedLine> parse_folded_line(std::string_view line) {
  const auto space = line.find_last_of(" \t");
  const auto weight = space == std::string_view::npos ? std::nullopt : parse_double(line.substr(space + 1));
  if (!weight || (*weight != 0 && *weight < 1e-30) || *weight > 1e30) {
    return std::nullopt;
  }
  return FoldedLine{trim(line.substr(0, space)), *weight};
}

std::string_view take_folded_frame(std::string_view& stack) {
  auto end = stack.find(';');
  for (; end != std::string_view::npos; end = stack.find(';', end + 1)) {
    const auto before = stack.substr(0, end).substr(end - std::min(end, longest_type));
    const auto after = stack.substr(end + 1, longest_type);
    if (!is_in_square_brackets(before, after) && !ends_jvm_type(before, after)) {
      break;
    }
  }
  const auto frame = stack.substr(0, end);
  stack.remove_prefix(std::min(stack.size(), frame.size() + 1));
  return trim(frame);
}

bool has_several_frames(std::string_view stack) {
  // Some writers end every frame with a semicolon, but so does C.
  if (stack.ends_with(';') && contains(stack, " ")) {
    return false;
  }
  std::size_t frames = 0;
  for (; !stack.empty() && !stack.starts_with(' '); ++frames) {
    take_folded_frame(stack);
  }
  return stack.empty() && frames > 1;
}

}  // namespace profgate::readers::stacks
