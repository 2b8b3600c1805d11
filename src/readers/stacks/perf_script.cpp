// The output of `perf script`: a line for each sample, then its frames, innermost first.

#include <algorithm>
#include <map>
#include <ranges>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "readers/stacks/events.hpp"
#include "readers/stacks/perf_layout.hpp"
#include "readers/stacks/perf_lines.hpp"
#include "readers/stacks/perf_sources.hpp"
#include "readers/stacks/stack_builder.hpp"
#include "readers/stray_lines.hpp"

namespace profgate::readers {
namespace stacks {
namespace {

bool sniff_perf_script(std::string_view content) { return find_perf_layout(content).has_value(); }

class PerfScriptParser {
 public:
  PerfScriptParser(const Input& file, const ReadOptions& options)
      : file_(file),
        cursor_(file.content(), file.name()),
        builder_(file.name()),
        layout_(find_perf_layout(file.content()).value_or(PerfLayout::headed)) {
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
    if (auto warning = strays_.finish(samples_)) {
      builder_.warn(std::move(*warning));
    }
    if (!has_names_) {
      builder_.warn(
          "The samples name no function, so only their total can be judged. Record a program that has its "
          "symbols, with `-g`, and keep `ip,sym,dso` among the fields of `perf script -F`.");
    }
    if (sources_) {
      add_with_sources(*sources_, builder_);
    }
    name_metrics();
    return std::move(builder_);
  }

 private:
  void read_line(std::string_view line) {
    if (trim(line).empty()) {
      if (!frames_.empty() || layout_ != PerfLayout::headed) {
        end_sample();
      }
    } else if (line.starts_with('\t')) {
      if (!read_frame(line) && !start_sample(line)) {
        pass_over(line);
      }
    } else if (!is_perf_remark(line) && !start_sample(line) && !read_frame(line) && !read_detail(line)) {
      pass_over(line);
    }
  }

  [[nodiscard]] bool is_cut_here() const { return cursor_.rest().empty() && ends_mid_line(file_.content()); }

  bool start_sample(std::string_view line) {
    const bool is_side = is_perf_side_record(line);
    const auto header = layout_ == PerfLayout::headed ? parse_perf_header(line) : bare_header(line);
    if (!header && !is_side) {
      return false;
    }
    end_sample();
    in_side_record_ = is_side;
    if (!is_side) {
      sample_ = header;
    } else if (contains(line, "PERF_RECORD_LOST")) {
      warn_of_lost_samples();
    }
    return true;
  }

  [[nodiscard]] std::optional<PerfHeader> bare_header(std::string_view line) const {
    const bool starts_sample = layout_ == PerfLayout::bare_lines
                                   ? find_perf_address(line).has_value()
                                   : !sample_ && cursor_.rest().starts_with('\t');
    return starts_sample ? std::optional(parse_bare_perf_header(line)) : std::nullopt;
  }

  bool read_frame(std::string_view line) {
    const auto frame = parse_perf_frame(line);
    if (!frame || in_side_record_) {
      return false;
    }
    if (!sample_ && layout_ == PerfLayout::bare_chains) {
      sample_.emplace();
    }
    if (!sample_ || (has_objects_ && !frame->has_object && is_cut_here())) {
      throw strays_.refusal(cursor_.position(), line);
    }
    has_objects_ = has_objects_ || frame->has_object;
    frames_.push_back(*frame);
    return true;
  }

  /// A frame's source line, or a column that perf prints below the frames.
  bool read_detail(std::string_view line) {
    if (!sample_ || !(line.starts_with(' ') || is_perf_source_line(line))) {
      return false;
    }
    leaf_ = frames_.size() <= 1 && leaf_.line == 0 ? parse_perf_source_line(line) : leaf_;
    return true;
  }

  void pass_over(std::string_view line) {
    if (line.starts_with("Processed ") && contains(line, " lost ")) {
      warn_of_lost_samples();
    } else if (is_cut_here()) {
      throw strays_.refusal(cursor_.position(), line);
    } else if (!in_side_record_ || !is_space(line.front())) {
      strays_.add(cursor_.position(), line);
    }
  }

  void warn_of_lost_samples() {
    builder_.warn("perf lost some samples. Record at a lower frequency, or with larger buffers (`-m`).");
  }

  void end_sample() {
    if (!sample_) {
      return;
    }
    if (frames_.empty()) {
      frames_.push_back(parse_perf_frame(sample_->rest).value_or(PerfFrame{}));
    }
    std::ranges::reverse(frames_);
    std::string_view object;
    for (PerfFrame& frame : frames_) {
      // An inlined frame names no object: it is in that of its caller.
      object = frame.object = frame.is_inlined || !frame.has_object ? object : frame.object;
      has_names_ = has_names_ || !frame.symbol.empty();
    }
    const std::size_t counter = counter_for(*sample_);
    const auto weight = static_cast<double>(sample_->period.value_or(1));
    if (sources_) {
      sources_->push_back({frames_, counter, weight});
    } else {
      std::uint32_t stack = StackNode::root;
      for (const PerfFrame& frame : frames_) {
        stack = builder_.push(stack, builder_.function(frame.symbol, frame.object));
      }
      builder_.add(stack, counter, weight, 1, leaf_);
    }
    ++samples_;
    sample_.reset();
    frames_.clear();
    leaf_ = {};
  }

  std::size_t counter_for(const PerfHeader& sample) {
    const auto [spelling, is_new] = counters_.try_emplace(sample.event);
    if (is_new) {
      PerfEvent event = parse_perf_event(sample.event.empty() ? "samples" : sample.event);
      spelling->second = static_cast<std::size_t>(std::ranges::find(events_, event) - events_.begin());
      if (spelling->second == events_.size()) {
        const bool is_time = event.is_clock() && sample.period;
        builder_.add_counter(is_time ? "time" : event.name, is_time ? "seconds" : "count", is_time ? 1e9 : 1);
        events_.push_back(std::move(event));
      }
    }
    return spelling->second;
  }

  /// Events that would share a name keep their own. The name goes to the sum of cycles:u and cycles:k, or to
  /// the plain event beside its parts.
  void name_metrics() {
    std::map<std::string, std::vector<std::size_t>> namesakes;
    for (std::size_t i = 0; i < events_.size(); ++i) {
      namesakes[builder_.counters()[i].metric.name].push_back(i);
    }
    const std::string leader = namesakes.contains("time") ? "time" : builder_.counters().front().metric.name;
    std::size_t preferred = 0;
    for (const auto& [name, parts] : namesakes) {
      const std::size_t whole = parts.size() == 1 ? parts.front() : name_parts(name, parts);
      preferred = name == leader ? whole : preferred;
    }
    choose_main_event(builder_, preferred);
  }

  /// Returns the counter that best stands for them all.
  std::size_t name_parts(const std::string& name, std::span<const std::size_t> parts) {
    for (const std::size_t part : parts) {
      builder_.counters()[part].metric.name = events_[part].with_scope();
    }
    const auto with_scope = [&](std::string_view scope) {
      return std::ranges::find(parts, PerfEvent{events_[parts.front()].name, std::string(scope)},
                               [&](std::size_t part) { return events_[part]; });
    };
    if (with_scope("") != parts.end()) {
      return *with_scope("");
    }
    const bool is_split = with_scope("u") != parts.end() && with_scope("k") != parts.end();
    return is_split ? builder_.add_sum(name, *with_scope("u"), *with_scope("k")) : parts.front();
  }

  const Input& file_;
  LineCursor cursor_;
  StackBuilder builder_;
  PerfLayout layout_;
  std::optional<std::vector<PerfSample>> sources_;  ///< Kept back, to be looked up all at once.
  StrayLines strays_{"a sample or a frame",
                     "write the file with `perf script > FILE`, without its messages; was it cut short?"};
  std::vector<PerfEvent> events_;                     ///< [counter]
  std::map<std::string_view, std::size_t> counters_;  ///< By the event as it is spelt.
  std::size_t samples_ = 0;
  std::optional<PerfHeader> sample_;
  std::vector<PerfFrame> frames_;
  LeafLine leaf_;
  bool has_objects_ = false;
  bool has_names_ = false;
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
