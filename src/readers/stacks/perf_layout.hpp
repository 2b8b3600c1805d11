// Which columns `perf script -F` printed, as far as that changes how a sample begins.
#pragma once

#include <optional>
#include <string_view>

namespace profgate::readers::stacks {

enum class PerfLayout {
  headed,       ///< A sample's first line has its time, or its thread and event.
  bare_chains,  ///< It has fewer columns or none, and a blank line ends the frames.
  bare_lines,   ///< The same without call chains, so each line is a sample.
};

/// Nothing if this is not the output of `perf script`.
[[nodiscard]] std::optional<PerfLayout> find_perf_layout(std::string_view content);

/// What --header, -F +srccode and perf's own messages add. No sample is lost with such a line.
[[nodiscard]] bool is_perf_remark(std::string_view line);

/// What --show-task-events and its kin add between the samples.
[[nodiscard]] bool is_perf_side_record(std::string_view line);

}  // namespace profgate::readers::stacks
