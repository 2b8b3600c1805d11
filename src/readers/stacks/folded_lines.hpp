// One line of folded stacks: main;parse;Lexer::next(char const*, int) 1204
#pragma once

#include <optional>
#include <string_view>

namespace profgate::readers::stacks {

struct FoldedLine {
  std::string_view stack;
  double weight;
};
[[nodiscard]] std::optional<FoldedLine> parse_folded_line(std::string_view line);

/// Cuts the outermost frame off `stack`. A semicolon stays in the name where it is part of a Rust array type
/// or of a JVM type, as in "sum<[u8; 32]>" and "Ljava/util/Map;::get".
std::string_view take_folded_frame(std::string_view& stack);

/// Whether the text is several frames, and not a sentence or source code with a semicolon in it.
[[nodiscard]] bool has_several_frames(std::string_view stack);

}  // namespace profgate::readers::stacks
