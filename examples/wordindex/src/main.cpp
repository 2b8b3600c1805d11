// Counts the words in a batch of documents, and prints a summary after each.
#include <cstdio>

#include "corpus.hpp"
#include "hash.hpp"
#include "index.hpp"
#include "tokenizer.hpp"

namespace search {

void ingest(std::string_view document, Index& index) {
  Tokenizer tokenizer(document);
  for (std::string word; tokenizer.next(word);) {
    index.add(word);
  }
}

void print_summary(const Index& index) {
  unsigned distinct = 0;
  std::uint32_t sum = 0;
  for (const Index::Entry& entry : index.slots()) {
    if (entry.count != 0) {
      ++distinct;
      sum = checksum(sum, entry.word, entry.count);
    }
  }
  std::printf("%u distinct words, checksum %08x\n", distinct, sum);
}

}  // namespace search

int main() {
  search::Index index(14);
  for (std::uint32_t document = 1; document <= 100; ++document) {
    search::ingest(search::make_document(document, 40000), index);
    search::print_summary(index);
  }
}
