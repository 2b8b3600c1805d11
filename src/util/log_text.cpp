#include "profgate/util/log_text.hpp"

#include "profgate/util/text.hpp"

namespace profgate {

std::string log_line(std::string_view text) {
  std::string line = printable(text);
  for (const std::string_view marker : {"##[", "##vso["}) {
    for (auto at = line.find(marker); at != std::string::npos; at = line.find(marker, at + 2)) {
      line.insert(at + 2, " ");
    }
  }
  // Runners skip Unicode spaces too, so anything before the first visible ASCII character counts as blank.
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] > ' ' && line[i] <= '~') {
      return line.compare(i, 2, "::") == 0 ? line.insert(i + 1, " ") : line;
    }
  }
  return line;
}

}  // namespace profgate
