#pragma once

#include <string>
#include <string_view>

namespace profgate {

/// `text` as one word of a POSIX shell command, quoted only if it must be.
[[nodiscard]] std::string shell_word(std::string_view text);

}  // namespace profgate
