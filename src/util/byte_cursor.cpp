#include "profgate/util/byte_cursor.hpp"

#include <fmt/core.h>

namespace profgate {

void ByteCursor::throw_cut_short(std::string_view file, std::size_t offset, std::size_t wanted,
                                 std::size_t found) {
  throw Error({.file = file, .offset = offset},
              fmt::format("cut short: expected {} more bytes, found {}", wanted, found),
              "the file is damaged or was copied while being written; record or copy it again");
}

}  // namespace profgate
