#include "tokenizer.hpp"

namespace search {

static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool Tokenizer::next(std::string& word) {
  while (at_ < text_.size() && !is_letter(text_[at_])) {
    ++at_;
  }
  word.clear();
  while (at_ < text_.size() && is_letter(text_[at_])) {
    word += static_cast<char>(text_[at_] | 0x20);
    ++at_;
  }
  return !word.empty();
}

}  // namespace search
