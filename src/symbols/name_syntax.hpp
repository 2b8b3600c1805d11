// The lexical pieces of a demangled name.
#pragma once

#include <cstddef>
#include <string_view>

namespace profgate::symbols {

/// Without "@plt", mold's "$plt", "@GLIBC_2.2.5" or "@@GLIBC_2.14".
[[nodiscard]] std::string_view without_version(std::string_view symbol);

/// The length of the first token: an identifier, "operator" with its sign, or else one character.
[[nodiscard]] std::size_t token_length(std::string_view text);

/// The length of the bracketed group that starts the text, or of all the text if the group never closes.
[[nodiscard]] std::size_t group_length(std::string_view text);

}  // namespace profgate::symbols
