#include "hash.hpp"

namespace search {

std::uint32_t hash_word(std::string_view word) {
  std::uint32_t hash = 2166136261U;
  for (const char c : word) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  }
  return hash;
}

bool key_equal(std::string_view a, std::string_view b) { return a == b; }

std::uint32_t checksum(std::uint32_t sum, std::string_view word, std::uint32_t count) {
  std::uint32_t entry = count;
  for (const char c : word) {
    entry = entry * 31 + static_cast<unsigned char>(c);
  }
  return sum + entry;
}

}  // namespace search
