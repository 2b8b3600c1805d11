// Walks text line by line, and knows where it is.
#pragma once

#include <algorithm>
#include <string_view>

#include "profgate/util/error.hpp"

namespace profgate {

/// Lines end in LF, CRLF or CR. The text and the file name must outlive the cursor.
class LineCursor {
 public:
  /// What a CR inside a line is. Text that quotes source code may hold one, unless all its lines end so.
  enum class InnerCr { ends_line, may_be_text };

  LineCursor(std::string_view text, std::string_view file, InnerCr inner_cr = InnerCr::ends_line)
      : rest_(text),
        file_(file),
        until_lf_(std::min(text.find('\n'), text.size())),
        cr_ends_line_(inner_cr == InnerCr::ends_line || until_lf_ + 1 >= text.size()) {}

  /// Sets `line` to the next line without its ending; false at the end of the text.
  bool next(std::string_view& line) {
    if (rest_.empty()) {
      return false;
    }
    ++line_;
    line = rest_.substr(0, until_lf_);
    // Converting CRLF to CRLF once more gives CR CR LF.
    for (int i = 0; i < 2 && line.ends_with('\r'); ++i) {
      line.remove_suffix(1);
    }
    if (const auto cr = cr_ends_line_ ? line.find('\r') : std::string_view::npos;
        cr != std::string_view::npos) {
      line = line.substr(0, cr);
      rest_.remove_prefix(cr + 1);
      until_lf_ -= cr + 1;
    } else {
      rest_.remove_prefix(std::min(rest_.size(), until_lf_ + 1));
      until_lf_ = std::min(rest_.find('\n'), rest_.size());
    }
    return true;
  }

  /// The line that next() gave last.
  [[nodiscard]] InputPosition position() const { return {.file = file_, .line = line_}; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  std::string_view file_;
  std::size_t until_lf_;  ///< Kept, so that a text without any LF is searched for one only once.
  bool cr_ends_line_;
  std::size_t line_ = 0;
};

/// Whether the text stops in the middle of a line, as one that was cut short does.
[[nodiscard]] constexpr bool ends_mid_line(std::string_view text) {
  return !text.empty() && text.back() != '\n' && text.back() != '\r';
}

}  // namespace profgate
