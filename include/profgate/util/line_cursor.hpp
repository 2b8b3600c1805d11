// Walks text line by line, and knows where it is.
#pragma once

#include <string_view>

#include "profgate/util/error.hpp"

namespace profgate {

/// Lines end in LF or CRLF. The text and the file name must outlive the cursor.
class LineCursor {
 public:
  LineCursor(std::string_view text, std::string_view file) : rest_(text), file_(file) {}

  /// Sets `line` to the next line without its ending; false at the end of the text.
  bool next(std::string_view& line) {
    if (rest_.empty()) {
      return false;
    }
    const auto end = rest_.find('\n');
    line = rest_.substr(0, end);
    rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 1);
    while (line.ends_with('\r')) {
      line.remove_suffix(1);
    }
    ++line_;
    return true;
  }

  /// The line that next() gave last.
  [[nodiscard]] InputPosition position() const { return {.file = file_, .line = line_}; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  std::string_view file_;
  std::size_t line_ = 0;
};

}  // namespace profgate
