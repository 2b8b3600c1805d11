#include "corpus.hpp"

namespace search {
namespace {

constexpr const char* syllables[] = {"con", "fig", "re",  "quest", "ser", "ver",  "time", "out",
                                     "da",  "ta",  "log", "in",    "net", "work", "ca",   "che"};

std::uint32_t next_random(std::uint32_t& state) {
  state = state * 1664525U + 1013904223U;
  return state >> 16;
}

}  // namespace

std::string make_document(std::uint32_t seed, std::size_t words) {
  std::string text;
  for (std::size_t i = 0; i < words; ++i) {
    std::uint32_t choice = next_random(seed);
    const std::size_t start = text.size();
    for (std::uint32_t length = 1 + next_random(seed) % 3; length > 0; --length) {
      text += syllables[choice % 16];
      choice /= 16;
    }
    if (i % 12 == 0) {
      text[start] = static_cast<char>(text[start] - 'a' + 'A');
    }
    text += i % 12 == 11 ? ". " : " ";
  }
  return text;
}

}  // namespace search
