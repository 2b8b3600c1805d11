// Builds a report for a terminal or a CI log.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "report/common/phrase.hpp"

namespace profgate::report {

/// Every line goes through log_line, so no text can move the cursor or command a CI runner.
class Terminal {
 public:
  explicit Terminal(bool colour) : colour_(colour) {}

  /// The phrases follow each other with nothing between them.
  void line(std::size_t indent, const std::vector<Phrase>& phrases);
  /// Prose, broken at spaces outside names; further lines are indented a little more.
  void paragraph(std::size_t indent, const Phrase& phrase);
  /// Aligned columns. The headings are left out if they are all empty.
  void table(std::size_t indent, const Table& table);
  /// An empty line, unless there is one already or nothing above it.
  void gap();

  [[nodiscard]] std::string finish() && { return std::move(text_); }

 private:
  bool colour_;
  bool gap_due_ = false;
  std::string text_;
};

}  // namespace profgate::report
