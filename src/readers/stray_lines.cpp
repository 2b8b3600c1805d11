#include "readers/stray_lines.hpp"

#include <fmt/core.h>

#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"

namespace profgate::readers {

void StrayLines::add(const InputPosition& where, std::string_view line) {
  if (count_++ == 0) {
    first_place_ = where;
    first_line_ = line;
  }
}

Error StrayLines::refusal(const InputPosition& where, std::string_view line) const {
  return {where, fmt::format("expected {}, found {}", expected_, excerpt(line)), cure_};
}

std::optional<std::string> StrayLines::finish(std::size_t records) const {
  constexpr std::size_t usual_messages = 10;
  constexpr std::size_t records_for_each_more = 100;
  if (count_ > usual_messages + records / records_for_each_more) {
    throw refusal(first_place_, first_line_);
  }
  if (count_ == 0) {
    return std::nullopt;
  }
  return fmt::format("Passed over line {} of {}{}: expected {}, found {}.", first_place_.line,
                     as_code(first_place_.file), count_ > 1 ? fmt::format(" and {} more", count_ - 1) : "",
                     expected_, as_code(trim(first_line_).substr(0, 60)));
}

}  // namespace profgate::readers
