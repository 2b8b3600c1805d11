// The kinds of line that `perf script` prints.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "readers/stacks/stack_builder.hpp"

namespace profgate::readers::stacks {

/// my app  4721/4722 [003] 9103.264101:     250000 cpu-clock:u:
struct PerfHeader {
  std::string_view event;  ///< Empty if that column was left out.
  std::optional<std::uint64_t> period;
  std::string_view rest;  ///< The only frame if there are no call chains, or a tracepoint's fields.
  bool is_unmistakable =
      false;  ///< It has a thread, a time in microseconds and an event, as no other log does.
};
/// Needs the time, or the thread and the event.
[[nodiscard]] std::optional<PerfHeader> parse_perf_header(std::string_view line);
/// For a line that is known to start a sample, whichever columns it has.
[[nodiscard]] PerfHeader parse_bare_perf_header(std::string_view line);

/// Where the frame starts on a line without call chains. perf pads its address to 17 columns, which tells it
/// from other numbers.
[[nodiscard]] std::optional<std::size_t> find_perf_address(std::string_view line);

/// 55d0c0a011c9 Index::find(int) const+0x19 (/opt/my app/bin/app)
struct PerfFrame {
  std::string_view symbol;              ///< Empty if unknown.
  std::string_view object;              ///< Empty if unknown.
  std::optional<std::uint64_t> offset;  ///< Within the symbol.
  bool has_object = false;              ///< The column is there, be it "([unknown])".
  bool is_inlined = false;
};
[[nodiscard]] std::optional<PerfFrame> parse_perf_frame(std::string_view line);

/// Whether a line that has lost its indent is one that `-F +srcline` prints.
[[nodiscard]] bool is_perf_source_line(std::string_view line);
/// What `-F +srcline` prints under a frame: "index.cpp:41", or "app[11c9]" where there is no line.
[[nodiscard]] LeafLine parse_perf_source_line(std::string_view line);

}  // namespace profgate::readers::stacks
