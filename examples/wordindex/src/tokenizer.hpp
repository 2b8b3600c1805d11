#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace search {

/// Cuts text into lower-case words.
class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : text_(text) {}

  /// False at the end of the text.
  bool next(std::string& word);

 private:
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace search
