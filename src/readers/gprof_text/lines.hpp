// What one line of a gprof report says. Each function gives nothing for a line of another kind.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "readers/gprof_text/fields.hpp"
#include "readers/gprof_text/report.hpp"

namespace profgate::readers::gprof_text {

/// "is_odd <cycle 1> [10]", taken apart.
struct Name {
  std::string_view label;
  std::uint32_t index = nowhere;
  bool hidden = false;
};

/// " 33.38      0.25     0.25       40     6.26     6.26  chore"
struct FlatLine {
  Figure percent;
  Figure cumulative;
  Figure self;
  std::optional<Count> count;
  Name name;
};
[[nodiscard]] std::optional<FlatLine> parse_flat_line(Fields fields);

/// "[4]     17.3    0.13    0.00       1+150048  fib [4]", or an arc: "0.13    0.00    1/1    main [1]"
struct GraphLine {
  bool is_entry = false;
  double self = 0;
  std::optional<Count> count;
  Name name;
};
[[nodiscard]] std::optional<GraphLine> parse_graph_line(Fields fields);

/// The last line of a table's header.
struct Header {
  bool is_flat = false;
  Margin margin;
  std::string_view unit;  ///< Of a flat profile.
};
[[nodiscard]] std::optional<Header> parse_header(std::string_view line);

/// The number and file of each static function in "[2] chore (left.c)   [10] is_odd   [12] weak_hook".
[[nodiscard]] std::vector<std::pair<std::uint32_t, std::string_view>> parse_index_line(std::string_view line);

/// What follows `words` in the line, however they are spaced.
[[nodiscard]] std::optional<Fields> after_words(std::string_view line,
                                                std::initializer_list<std::string_view> words);

}  // namespace profgate::readers::gprof_text
