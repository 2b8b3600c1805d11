#include "profgate/util/byte_cursor.hpp"

#include <fmt/core.h>

namespace profgate {

void ByteCursor::throw_cut_short(std::size_t wanted) const {
  throw Error(position(), fmt::format("cut short: expected {} more bytes, found {}", wanted, rest_.size()),
              "the file is damaged or was copied while being written; record or copy it again");
}

}  // namespace profgate
