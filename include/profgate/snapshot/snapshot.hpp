// Evidence as one self-contained, versioned file.
#pragma once

#include <string>
#include <string_view>

#include "profgate/model/evidence.hpp"
#include "profgate/util/input.hpp"

namespace profgate {

/// `content` is as Input::open gives it. True for any version, also a newer one.
[[nodiscard]] bool is_snapshot(std::string_view content);

/// Throws if the file is damaged, or is of a newer format version.
[[nodiscard]] Evidence decode_snapshot(const Input& file);

/// The bytes to store. Decoding them gives everything back but Evidence::source.
[[nodiscard]] std::string encode_snapshot(const Evidence& evidence);

/// What storing and loading would give, with Evidence::source kept. The model itself can only be moved.
[[nodiscard]] Evidence copy_evidence(const Evidence& evidence);

}  // namespace profgate
