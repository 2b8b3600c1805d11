#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace profgate {

[[nodiscard]] constexpr bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b\x08"); }
/// Throws, naming `file`, if the data is damaged or unpacks to more than max_unpacked_bytes.
[[nodiscard]] std::string gunzip(std::string_view packed, std::string_view file);
/// The same input always gives the same bytes.
[[nodiscard]] std::string gzip(std::string_view bytes);

/// The checksum that gzip uses.
[[nodiscard]] std::uint32_t crc32_of(std::string_view bytes);

}  // namespace profgate
