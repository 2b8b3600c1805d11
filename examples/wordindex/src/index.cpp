#include "index.hpp"

#include "hash.hpp"

namespace search {

Index::Entry& Index::find_slot(std::string_view word) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash_word(word) & mask;
  while (slots_[at].count != 0 && !key_equal(slots_[at].word, word)) {
    at = (at + 1) & mask;
  }
  return slots_[at];
}

void Index::add(std::string_view word) {
  Entry& entry = find_slot(word);
  if (entry.count++ == 0) {
    entry.word = word;
  }
}

}  // namespace search
