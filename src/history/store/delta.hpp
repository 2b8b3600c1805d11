// Describes bytes by what they share with other bytes, beyond the 32 KiB that gzip looks back.
#pragma once

#include <string>
#include <string_view>

namespace profgate::history {

/// `base` may be empty. Takes linear time.
[[nodiscard]] std::string encode_delta(std::string_view base, std::string_view target);
/// Throws protozero::exception if the delta is malformed or does not fit `base`.
[[nodiscard]] std::string apply_delta(std::string_view base, std::string_view delta);

}  // namespace profgate::history
