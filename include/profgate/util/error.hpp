// The one error type: where, what is wrong, and what to do about it.
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace profgate {

/// A place in an input. Lines and columns count from 1; 0 means unknown.
struct InputPosition {
  std::string_view file;
  std::size_t line = 0;
  std::size_t column = 0;
  std::optional<std::size_t> offset{};  ///< In bytes, for binary files.
};

/// Bad usage, rules or input. The command line prints it and exits with status 2.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string_view cure = {});
  /// what() is then "file:line:column: message".
  Error(const InputPosition& where, std::string_view message, std::string_view cure = {});

  /// What the user can do about it; may be empty.
  [[nodiscard]] const char* cure() const noexcept { return cure_.what(); }

 private:
  std::runtime_error cure_;  // Holds a string, yet copies without throwing.
};

/// "what: reason", with the reason taken from errno.
[[nodiscard]] Error error_from_errno(std::string_view what, std::string_view cure = {});

}  // namespace profgate
