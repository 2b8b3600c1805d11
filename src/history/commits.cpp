#include "profgate/history/commits.hpp"

#include "profgate/util/process.hpp"
#include "profgate/util/text.hpp"

namespace profgate {

std::optional<Commit> find_commit(const std::string& reference) {
  const std::string line = capture_output({"git", "log", "-1", "--no-show-signature", "--format=%H %ct",
                                           "--end-of-options", reference + "^{commit}", "--"})
                               .value_or("");
  const auto fields = split(line, ' ');
  const auto date = fields.size() == 2 ? parse_i64(fields[1]) : std::nullopt;
  return date ? std::optional(Commit{.hash = std::string(fields[0]), .date = *date}) : std::nullopt;
}

}  // namespace profgate
