// Hashes that are the same on every machine and in every release, so they may be stored or shown.
#pragma once

#include <cstdint>
#include <string_view>

namespace profgate {

[[nodiscard]] constexpr std::uint64_t hash_combine(std::uint64_t seed, std::uint64_t value) {
  const std::uint64_t mixed = (seed ^ value) * 0x9e3779b97f4a7c15U + 1;
  return mixed ^ (mixed >> 29U);
}

[[nodiscard]] constexpr std::uint64_t stable_hash(std::string_view text, std::uint64_t seed = 0) {
  for (const char c : text) {
    seed = hash_combine(seed, static_cast<unsigned char>(c));
  }
  return hash_combine(seed, text.size());
}

}  // namespace profgate
