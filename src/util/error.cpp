#include "profgate/util/error.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace profgate {
namespace {

std::string position_text(const InputPosition& where) {
  std::string text(where.file);
  if (where.line != 0) {
    text += fmt::format(":{}", where.line);
  }
  if (where.column != 0) {
    text += fmt::format(":{}", where.column);
  }
  if (where.offset) {
    text += fmt::format(": byte {}", *where.offset);
  }
  return text;
}

}  // namespace

Error::Error(const std::string& message, std::string_view cure)
    : std::runtime_error(message), cure_(std::string(cure)) {}

Error::Error(const InputPosition& where, std::string_view message, std::string_view cure)
    : Error(fmt::format("{}: {}", position_text(where), message), cure) {}

Error error_from_errno(std::string_view what, std::string_view cure) {
  const int code = errno;
  return Error(fmt::format("{}: {}", what, std::generic_category().message(code)), cure);
}

}  // namespace profgate
