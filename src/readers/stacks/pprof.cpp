// pprof's protocol buffer, as Go, gperftools and many converters write it.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

#include "profgate/util/error.hpp"
#include "profgate/util/figures.hpp"
#include "profgate/util/text.hpp"
#include "readers/stacks/events.hpp"
#include "readers/stacks/pprof_message.hpp"
#include "readers/stacks/stack_builder.hpp"

namespace profgate::readers {
namespace stacks {
namespace {

/// 0 for a unit that is no time.
double units_per_second(std::string_view unit) {
  static constexpr auto units = std::to_array<std::pair<std::string_view, double>>({{"nanoseconds", 1e9},
                                                                                    {"ns", 1e9},
                                                                                    {"microseconds", 1e6},
                                                                                    {"us", 1e6},
                                                                                    {"milliseconds", 1e3},
                                                                                    {"ms", 1e3},
                                                                                    {"seconds", 1}});
  const auto* found = std::ranges::find(units, unit, &std::pair<std::string_view, double>::first);
  return found == units.end() ? 0 : found->second;
}

std::uint32_t as_line(std::uint64_t number) {
  return number <= INT32_MAX ? static_cast<std::uint32_t>(number) : 0;
}

class PprofParser {
 public:
  explicit PprofParser(const Input& file)
      : file_(file),
        message_(decode_pprof(file)),
        builder_(file.name()),
        frames_at_(message_.locations.records.size()),
        function_ids_(message_.functions.records.size()) {}

  StackBuilder parse() && {
    add_counters();
    drop_ = pattern(message_.drop_frames);
    keep_ = pattern(message_.keep_frames);
    builder_.reserve(message_.functions.records.size());
    frames_.reserve(message_.lines.size());
    PprofMessage::Sample sample;
    for (const std::string_view encoded : message_.samples) {
      decode_pprof_sample(file_, encoded, sample);
      add_sample(sample);
    }
    for (const ValueColumn& column : columns_) {
      Counter& counter = builder_.counters()[column.counter];
      counter.metric.sample_cost = std::max(counter.metric.sample_cost,
                                            static_cast<double>(column.divisor) / counter.weights_per_unit);
    }
    // A converter lists perf's events in no order of importance.
    if (const std::size_t main = builder_.main();
        has_perf_events_ || builder_.counters()[main].samples == 0) {
      choose_main_event(builder_, main);
    }
    return std::move(builder_);
  }

 private:
  struct Frame {
    FunctionId function;
    std::uint32_t line = 0;
    std::uint32_t file = 0;  ///< An index into the strings, whose first is empty.
    bool is_dropped = false;
  };
  /// One of the values that each sample has.
  struct ValueColumn {
    std::size_t counter = 0;
    std::optional<std::size_t> count_column;   ///< The one that counts its samples.
    std::optional<std::size_t> period_column;  ///< Or else one that is in the unit of the period.
    std::uint64_t divisor = 0;  ///< With neither, one sample is what all the values are multiples of.
  };
  /// A function's id in the profile, while it is seen in one object.
  struct KnownFunction {
    FunctionId id = no_function;
    std::uint64_t mapping = 0;
  };

  [[noreturn]] void fail(std::string_view problem) const {
    throw Error({.file = file_.name()}, fmt::format("the pprof data is damaged: {}", problem),
                "copy or record it again");
  }

  [[nodiscard]] std::string_view text(std::uint64_t index) const {
    if (index >= message_.strings.size()) {
      fail(fmt::format("string {} is missing", index));
    }
    return message_.strings[index];
  }

  template <class Record>
  [[nodiscard]] std::size_t index_in(const PprofTable<Record>& table, std::uint64_t id,
                                     std::string_view kind) const {
    const Record* found = table.find(id);
    if (found == nullptr) {
      fail(fmt::format("{} {} is missing", kind, id));
    }
    return static_cast<std::size_t>(found - table.records.data());
  }

  [[nodiscard]] std::unique_ptr<RE2> pattern(std::uint64_t index) const {
    return text(index).empty() ? nullptr : std::make_unique<RE2>(std::string(text(index)), RE2::Quiet);
  }

  /// The main type is the default one, or else the last. It has the first claim to the name "time".
  void add_counters() {
    const auto& types = message_.sample_types;
    if (types.empty()) {
      fail("it has no sample types");
    }
    if (types.size() > most_sample_types) {
      fail(fmt::format("it has more than {} events", format_count(most_sample_types)));
    }
    const auto named = std::ranges::find(types, text(message_.default_sample_type),
                                         [&](const auto& t) { return text(t.type); });
    const std::size_t main =
        named == types.end() ? types.size() - 1 : static_cast<std::size_t>(named - types.begin());
    bool has_time = units_per_second(text(types[main].unit)) > 0;
    for (std::size_t i = 0; i < types.size(); ++i) {
      const bool is_time = units_per_second(text(types[i].unit)) > 0 && (i == main || !has_time);
      has_time = has_time || is_time;
      columns_.push_back({.counter = counter_for(types[i], is_time)});
    }
    for (std::size_t i = 0; i < types.size(); ++i) {
      find_sample_count(i);
    }
    builder_.make_main(columns_[main].counter);
  }

  /// perf_to_profile writes two types for each event, such as "cpu_core/cycles/_sample" and "..._event".
  std::size_t counter_for(const PprofMessage::ValueType& type, bool is_time) {
    const auto unit = text(type.unit);
    const auto own_name = text(type.type).empty() ? unit : text(type.type);
    const auto suffix = own_name.substr(std::min(own_name.rfind('_'), own_name.size()));
    const bool is_perf_event = suffix == "_sample" || suffix == "_event";
    has_perf_events_ = has_perf_events_ || is_perf_event;
    std::string name(is_time ? "time" : own_name);
    if (contains(name, "/")) {
      const auto ending = is_perf_event ? suffix : std::string_view();
      name =
          parse_perf_event(own_name.substr(0, own_name.size() - ending.size())).with_scope().append(ending);
    }
    const auto counters = builder_.counters();
    const auto same = std::ranges::find(counters, name, [](const Counter& c) { return c.metric.name; });
    if (same != counters.end() && name != own_name && !is_time) {
      return static_cast<std::size_t>(same - counters.begin());
    }
    name += same == counters.end() ? "" : fmt::format(" {}", columns_.size() + 1);
    const double per_second = units_per_second(unit);
    return builder_.add_counter(std::move(name), std::string(per_second > 0 ? "seconds" : unit),
                                std::max(per_second, 1.0));
  }

  void find_sample_count(std::size_t index) {
    const auto& types = message_.sample_types;
    const auto name = text(types[index].type);
    const std::string counted = std::string(name.substr(0, name.rfind('_'))) + "_sample";
    ValueColumn& column = columns_[index];
    for (std::size_t i = 0; i < types.size(); ++i) {
      const auto unit = text(types[i].unit);
      if (text(types[i].type) == counted || (text(types[i].type) == "samples" && unit == "count")) {
        column.count_column = i;
      }
      if (message_.period > 0 && unit == text(message_.period_type.unit) &&
          (!column.period_column || i == index)) {
        column.period_column = i;
      }
    }
  }

  /// A pprof sample is the sum of all the samples with one stack. This is how many those were.
  [[nodiscard]] double samples_behind(const PprofMessage::Sample& sample, std::size_t index) const {
    const ValueColumn& column = columns_[index];
    if (column.count_column) {
      return static_cast<double>(sample.values[*column.count_column]);
    }
    return std::min(static_cast<double>(sample.values[index]),
                    static_cast<double>(sample.values[column.period_column.value_or(index)]) /
                        static_cast<double>(std::max<std::uint64_t>(message_.period, 1)));
  }

  Frame frame_of(const PprofMessage::Line& line, std::uint64_t mapping, std::string_view object) {
    if (line.function == 0) {
      return {.function = builder_.function("", object)};
    }
    const std::size_t index = index_in(message_.functions, line.function, "function");
    const PprofMessage::Function& function = message_.functions.records[index];
    const auto name = text(function.name);
    if (KnownFunction& known = function_ids_[index]; known.id == no_function || known.mapping != mapping) {
      const auto system_name = text(function.system_name);
      const auto symbol = name.empty() || system_name.starts_with("_Z") ? system_name : name;
      known = {builder_.function(symbol, object, text(function.file), as_line(function.line)), mapping};
    }
    const auto matches = [&](const std::unique_ptr<RE2>& re) {
      return re && RE2::FullMatch({name.data(), name.size()}, *re);
    };
    return {.function = function_ids_[index].id,
            .line = as_line(line.line),
            .file = static_cast<std::uint32_t>(function.file),
            .is_dropped = matches(drop_) && !matches(keep_)};
  }

  void add_frames(const PprofMessage::Location& location) {
    // pprof itself reads past a mapping that is missing.
    const auto* mapping = message_.mappings.find(location.mapping);
    const auto object = mapping == nullptr ? "" : text(mapping->file);
    if (location.line_count > most_inlined_frames) {
      fail(fmt::format("location {} has more than {} inlined frames", location.id, most_inlined_frames));
    }
    const auto lines = std::span(message_.lines).subspan(location.first_line, location.line_count);
    for (const PprofMessage::Line& line : std::views::reverse(lines)) {
      frames_.push_back(frame_of(line, location.mapping, object));
    }
    if (lines.empty()) {
      frames_.push_back(frame_of({}, location.mapping, object));
    }
  }

  /// Outermost first. The view lasts until the next call.
  std::span<const Frame> frames_at(std::uint64_t id) {
    const std::size_t index = index_in(message_.locations, id, "location");
    auto& [first, count] = frames_at_[index];
    if (count == 0) {
      first = static_cast<std::uint32_t>(frames_.size());
      add_frames(message_.locations.records[index]);
      count = static_cast<std::uint32_t>(frames_.size()) - first;
    }
    return std::span(frames_).subspan(first, count);
  }

  /// A frame that the file asks to drop goes with its callees, and its cost stays with its caller.
  std::pair<std::uint32_t, Frame> push_stack(const PprofMessage::Sample& sample) {
    std::uint32_t stack = StackNode::root;
    Frame leaf{};
    bool has_kept_frame = false;
    for (const std::uint64_t id : std::views::reverse(sample.locations)) {
      for (const Frame& frame : frames_at(id)) {
        if (frame.is_dropped && has_kept_frame) {
          return {stack, leaf};
        }
        has_kept_frame = !frame.is_dropped;
        stack = builder_.push(stack, frame.function);
        leaf = frame;
      }
    }
    return {stack == StackNode::root ? builder_.push(stack, builder_.function("")) : stack, leaf};
  }

  void add_sample(const PprofMessage::Sample& sample) {
    if (sample.values.size() != message_.sample_types.size()) {
      fail(fmt::format("a sample has {} values for {} sample types", sample.values.size(),
                       message_.sample_types.size()));
    }
    if (std::ranges::max(sample.values) > INT64_MAX) {
      throw Error({.file = file_.name()}, "it has negative values, so it is a difference of two profiles",
                  "give the two profiles that it was made from");
    }
    const auto [stack, innermost] = push_stack(sample);
    const LeafLine leaf{text(innermost.file), innermost.line};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      ValueColumn& column = columns_[i];
      builder_.add(stack, column.counter, static_cast<double>(sample.values[i]), samples_behind(sample, i),
                   leaf);
      if (!column.count_column && !column.period_column) {
        column.divisor = std::gcd(column.divisor, sample.values[i]);
      }
    }
  }

  static constexpr std::size_t most_inlined_frames = 1000;
  static constexpr std::size_t most_sample_types = 1000;

  const Input& file_;
  PprofMessage message_;
  StackBuilder builder_;
  std::vector<ValueColumn> columns_;
  bool has_perf_events_ = false;
  std::unique_ptr<RE2> drop_;
  std::unique_ptr<RE2> keep_;
  std::vector<Frame> frames_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> frames_at_;  ///< [location]: the first, and how many.
  std::vector<KnownFunction> function_ids_;                         ///< [function]
};

}  // namespace
}  // namespace stacks

const Format pprof_format = {.name = "pprof",
                             .tool = "pprof",
                             .sniff = stacks::is_pprof_message,
                             .read = [](const ReadRequest& request) {
                               return stacks::read_stack_files(request, [](const Input& file) {
                                 return stacks::PprofParser(file).parse();
                               });
                             }};

}  // namespace profgate::readers
