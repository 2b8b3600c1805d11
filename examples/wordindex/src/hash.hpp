#pragma once

#include <cstdint>
#include <string_view>

namespace search {

std::uint32_t hash_word(std::string_view word);
bool key_equal(std::string_view a, std::string_view b);

/// Mixes a word and its count into a running checksum of the index.
std::uint32_t checksum(std::uint32_t sum, std::string_view word, std::uint32_t count);

}  // namespace search
