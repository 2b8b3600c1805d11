// Lines that are no part of a text profile, such as the profiler's own messages.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "profgate/util/error.hpp"

namespace profgate::readers {

/// The stock tools read past such lines. Each may be a damaged record, so only a few are let through.
class StrayLines {
 public:
  /// `expected` completes "expected ...". The views that it is given must outlive it.
  StrayLines(std::string_view expected, std::string_view cure) : expected_(expected), cure_(cure) {}

  void add(const InputPosition& where, std::string_view line);
  /// For a line that cannot be passed over.
  [[nodiscard]] Error refusal(const InputPosition& where, std::string_view line) const;
  /// A warning, if there were any. Throws if there were too many beside that number of sound records.
  [[nodiscard]] std::optional<std::string> finish(std::size_t records) const;

 private:
  std::string_view expected_;
  std::string_view cure_;
  std::size_t count_ = 0;
  InputPosition first_place_;
  std::string_view first_line_;
};

}  // namespace profgate::readers
