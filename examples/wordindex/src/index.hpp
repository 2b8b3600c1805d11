#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace search {

/// Counts words in an open-addressing table, which must be larger than the vocabulary.
class Index {
 public:
  struct Entry {
    std::string word;
    std::uint32_t count = 0;
  };

  explicit Index(unsigned size_bits) : slots_(std::size_t{1} << size_bits) {}

  void add(std::string_view word);
  const std::vector<Entry>& slots() const { return slots_; }

 private:
  Entry& find_slot(std::string_view word);

  std::vector<Entry> slots_;
};

}  // namespace search
