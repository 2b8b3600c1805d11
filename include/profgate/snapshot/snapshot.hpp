// Evidence as one self-contained, versioned file.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profgate/model/evidence.hpp"
#include "profgate/util/input.hpp"

namespace profgate {

/// `content` is as Input::open gives it. True for any version, also a newer one.
[[nodiscard]] bool is_snapshot(std::string_view content);

/// At least one. Throws if the file is damaged, or is of a newer format version.
[[nodiscard]] std::vector<Evidence> decode_workloads(const Input& file);
/// The same for a file that must hold only one.
[[nodiscard]] Evidence decode_snapshot(const Input& file);

/// The bytes to store, for one workload or more whose Provenance::workload all differ. Decoding them gives
/// everything back but Evidence::source.
[[nodiscard]] std::string encode_workloads(std::span<const Evidence> workloads);
/// The same for one, and not gzipped, which is how decode_snapshot takes it.
[[nodiscard]] std::string encode_snapshot(const Evidence& evidence);

/// What storing and loading would give, with Evidence::source kept. The model itself can only be moved.
[[nodiscard]] Evidence copy_evidence(const Evidence& evidence);

}  // namespace profgate
