// The output of `perf script`: a line for each sample, then its frames, innermost first.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "readers/stacks/perf_lines.hpp"
#include "readers/stacks/perf_sources.hpp"
#include "readers/stacks/stack_builder.hpp"

namespace profgate::readers {
namespace stacks {
namespace {

bool is_perf_comment(std::string_view line) { return line.starts_with('#') || trim(line).empty(); }

/// What --show-task-events and its kin add between the samples.
bool is_side_record(std::string_view line) { return contains(line, "PERF_RECORD_"); }

bool sniff_perf_script(std::string_view content) {
  LineCursor cursor(content.substr(0, std::size_t{4} << 20U), "");
  bool in_sample = false;
  int lines_without_frame = 0;
  for (std::string_view line; cursor.next(line) && lines_without_frame < 100;) {
    if (is_perf_comment(line) || is_side_record(line)) {
      continue;
    }
    const auto header = line.starts_with('\t') ? std::nullopt : parse_perf_header(line);
    if (!header) {
      return in_sample && is_space(line.front()) && parse_perf_frame(line);
    }
    if (const auto frame = parse_perf_frame(header->rest); frame && frame->has_object) {
      return true;
    }
    in_sample = true;
    ++lines_without_frame;
  }
  return false;
}

/// "cycles:uP" gives "cycles"; the tracepoint "sched:sched_switch" stays.
std::string_view without_modifiers(std::string_view event) {
  const auto last = event.find_last_not_of("ukhIGHpPSDWebR");
  if (last == std::string_view::npos || last == 0) {
    return event;
  }
  if (event[last] == '/') {
    return event.substr(0, last + 1);
  }
  return event[last] == ':' ? event.substr(0, last) : event;
}

bool is_clock(std::string_view event) {
  return event.starts_with("cpu-clock") || event.starts_with("task-clock");
}

class PerfScriptParser {
 public:
  PerfScriptParser(const Input& file, const ReadOptions& options)
      : file_(file), cursor_(file.content(), file.name()), builder_(file.name()) {
    if (options.programs_are_current) {
      sources_.emplace();
    }
  }

  StackBuilder parse() && {
    for (std::string_view line; cursor_.next(line);) {
      read_line(line);
    }
    end_sample();
    if (events_.empty()) {
      throw Error({.file = file_.name()}, "no samples", "record a longer run");
    }
    name_metrics();
    if (sources_) {
      sources_->add_lines_to(builder_);
    }
    return std::move(builder_);
  }

 private:
  void read_line(std::string_view line) {
    if (is_perf_comment(line)) {
      end_sample();
      return;
    }
    if (!line.starts_with('\t') && start_sample(line)) {
      return;
    }
    const bool is_indented = is_space(line.front());
    const auto frame = is_indented ? parse_perf_frame(line) : std::nullopt;
    const bool is_last_line = cursor_.rest().empty() && !file_.content().ends_with('\n');
    if (sample_ && frame && (frame->has_object || !has_objects_ || !is_last_line)) {
      has_objects_ = has_objects_ || frame->has_object;
      frames_.push_back(*frame);
    } else if (sample_ && !frame && line.starts_with("  ")) {
      const auto source = parse_perf_source_line(line);
      leaf_ = frames_.size() <= 1 && leaf_.line == 0 ? source : leaf_;
    } else if (!in_side_record_ || !is_indented) {
      throw Error(cursor_.position(), fmt::format("expected a sample or a frame, found {}", excerpt(line)),
                  "write the file with `perf script > FILE`, without its messages; was it cut short?");
    }
  }

  bool start_sample(std::string_view line) {
    const auto header = parse_perf_header(line);
    const bool is_side = is_side_record(line);
    if (!header && !is_side) {
      return false;
    }
    end_sample();
    in_side_record_ = is_side;
    if (!is_side) {
      sample_ = header;
    } else if (contains(line, "PERF_RECORD_LOST")) {
      builder_.warn("perf lost some samples. Record at a lower frequency, or with larger buffers (`-m`).");
    }
    return true;
  }

  void end_sample() {
    if (!sample_) {
      return;
    }
    if (frames_.empty()) {
      frames_.push_back(parse_perf_frame(sample_->rest).value_or(PerfFrame{}));
    }
    std::uint32_t stack = StackNode::root;
    std::string_view object;
    FunctionId function = no_function;
    for (const PerfFrame& frame : std::views::reverse(frames_)) {
      // An inlined frame names no object: it is in that of its caller.
      object = frame.is_inlined || !frame.has_object ? object : frame.object;
      function = builder_.function(frame.symbol, object);
      stack = builder_.push(stack, function);
      if (sources_) {
        sources_->add_function(function, object, frame.symbol);
      }
    }
    const std::size_t counter = counter_for(*sample_);
    const auto weight = static_cast<double>(sample_->period.value_or(1));
    builder_.add(stack, counter, weight, 1, leaf_);
    if (const auto offset = frames_.front().offset; sources_ && offset) {
      sources_->add_sample(function, *offset, counter, weight);
    }
    sample_.reset();
    frames_.clear();
    leaf_ = {};
  }

  std::size_t counter_for(const PerfHeader& sample) {
    const auto event = sample.event.empty() ? "samples" : sample.event;
    const auto known = std::ranges::find(events_, event);
    if (known != events_.end()) {
      return static_cast<std::size_t>(known - events_.begin());
    }
    events_.push_back(event);
    return is_clock(event) && sample.period
               ? builder_.add_counter("time", "seconds", 1e9)
               : builder_.add_counter(std::string(without_modifiers(event)), "count");
  }

  /// Events that would share a name, such as cycles:u and cycles:k, keep their whole names.
  void name_metrics() {
    const auto counters = builder_.counters();
    std::vector<std::string> names;
    for (const Counter& counter : counters) {
      names.push_back(counter.metric.name);
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (std::ranges::count(names, names[i]) > 1) {
        counters[i].metric.name = events_[i];
      } else if (names[i] == "time") {
        builder_.make_main(i);
      }
    }
  }

  const Input& file_;
  LineCursor cursor_;
  StackBuilder builder_;
  std::optional<PerfSources> sources_;
  std::vector<std::string_view> events_;  ///< [counter]
  std::optional<PerfHeader> sample_;
  std::vector<PerfFrame> frames_;
  LeafLine leaf_;
  bool has_objects_ = false;
  bool in_side_record_ = false;
};

}  // namespace
}  // namespace stacks

const Format perf_script_format = {.name = "perf-script",
                                   .tool = "perf",
                                   .sniff = stacks::sniff_perf_script,
                                   .read = [](const ReadRequest& request) {
                                     return stacks::read_stack_files(request, [&](const Input& file) {
                                       return stacks::PerfScriptParser(file, request.options).parse();
                                     });
                                   }};

}  // namespace profgate::readers
