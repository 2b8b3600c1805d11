// pprof's protocol buffer, as Go, gperftools and many converters write it.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"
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
      : file_(file), message_(decode_pprof(file)), builder_(file.name()) {}

  StackBuilder parse() && {
    add_counters();
    drop_ = pattern(message_.drop_frames);
    keep_ = pattern(message_.keep_frames);
    std::vector<std::uint64_t> divisors(message_.sample_types.size());
    for (const PprofMessage::Sample& sample : message_.samples) {
      add_sample(sample);
      std::ranges::transform(divisors, sample.values, divisors.begin(),
                             std::gcd<std::uint64_t, std::uint64_t>);
    }
    // With nothing to count samples by, one sample is what all the values are multiples of.
    for (std::size_t i = 0; !count_column_ && !period_column_ && i < divisors.size(); ++i) {
      Counter& counter = builder_.counters()[i];
      counter.metric.sample_cost = static_cast<double>(divisors[i]) / counter.weights_per_unit;
    }
    return std::move(builder_);
  }

 private:
  struct Frame {
    FunctionId function;
    LeafLine line;
    bool is_dropped = false;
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

  template <class Value>
  const Value& look_up(const std::unordered_map<std::uint64_t, Value>& table, std::uint64_t id,
                       std::string_view kind) const {
    const auto found = table.find(id);
    if (found == table.end()) {
      fail(fmt::format("{} {} is missing", kind, id));
    }
    return found->second;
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
    const auto named = std::ranges::find(types, text(message_.default_sample_type),
                                         [&](const auto& t) { return text(t.type); });
    const std::size_t main =
        named == types.end() ? types.size() - 1 : static_cast<std::size_t>(named - types.begin());
    bool has_time = units_per_second(text(types[main].unit)) > 0;
    for (std::size_t i = 0; i < types.size(); ++i) {
      const auto unit = text(types[i].unit);
      std::string name(text(types[i].type).empty() ? unit : text(types[i].type));
      if (name == "samples" && unit == "count") {
        count_column_ = i;
      }
      if (!period_column_ && is_in_period_unit(i)) {
        period_column_ = i;
      }
      const double per_second = units_per_second(unit);
      if (per_second > 0 && (i == main || !has_time)) {
        name = "time";
        has_time = true;
      }
      if (std::ranges::any_of(builder_.counters(), [&](const Counter& c) { return c.metric.name == name; })) {
        name += fmt::format(" {}", i + 1);
      }
      builder_.add_counter(std::move(name), std::string(per_second > 0 ? "seconds" : unit),
                           std::max(per_second, 1.0));
    }
    builder_.make_main(main);
  }

  [[nodiscard]] bool is_in_period_unit(std::size_t column) const {
    return message_.period > 0 && text(message_.sample_types[column].unit) == text(message_.period_type.unit);
  }

  /// A pprof sample is the sum of all the samples with one stack. This is how many those were.
  [[nodiscard]] double samples_behind(const PprofMessage::Sample& sample, std::size_t column) const {
    if (count_column_) {
      return static_cast<double>(sample.values[*count_column_]);
    }
    const std::size_t measure = is_in_period_unit(column) ? column : period_column_.value_or(column);
    return std::min(static_cast<double>(sample.values[column]),
                    static_cast<double>(sample.values[measure]) /
                        static_cast<double>(std::max<std::uint64_t>(message_.period, 1)));
  }

  /// Outermost first.
  const std::vector<Frame>& frames_at(std::uint64_t id) {
    auto& frames = frames_[id];
    if (!frames.empty()) {
      return frames;
    }
    const auto& location = look_up(message_.locations, id, "location");
    const auto object =
        location.mapping == 0 ? "" : text(look_up(message_.mapping_files, location.mapping, "mapping"));
    if (location.lines.size() > most_inlined_frames) {
      fail(fmt::format("location {} has more than {} inlined frames", id, most_inlined_frames));
    }
    for (const PprofMessage::Line& line : std::views::reverse(location.lines)) {
      const auto function = line.function == 0 ? PprofMessage::Function{}
                                               : look_up(message_.functions, line.function, "function");
      const auto name = text(function.name);
      const auto system_name = text(function.system_name);
      const auto symbol = name.empty() || system_name.starts_with("_Z") ? system_name : name;
      const auto matches = [&](const std::unique_ptr<RE2>& re) {
        return re && RE2::FullMatch({name.data(), name.size()}, *re);
      };
      frames.push_back(
          {.function = builder_.function(symbol, object, text(function.file), as_line(function.line)),
           .line = {text(function.file), as_line(line.line)},
           .is_dropped = matches(drop_) && !matches(keep_)});
    }
    if (frames.empty()) {
      frames.push_back({.function = builder_.function("", object)});
    }
    return frames;
  }

  /// A frame that the file asks to drop goes with its callees, and its cost stays with its caller.
  std::pair<std::uint32_t, LeafLine> push_stack(const PprofMessage::Sample& sample) {
    std::uint32_t stack = StackNode::root;
    LeafLine leaf;
    bool has_kept_frame = false;
    for (const std::uint64_t id : std::views::reverse(sample.locations)) {
      for (const Frame& frame : frames_at(id)) {
        if (frame.is_dropped && has_kept_frame) {
          return {stack, leaf};
        }
        has_kept_frame = !frame.is_dropped;
        stack = builder_.push(stack, frame.function);
        leaf = frame.line;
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
    const auto [stack, leaf] = push_stack(sample);
    for (std::size_t column = 0; column < sample.values.size(); ++column) {
      builder_.add(stack, column, static_cast<double>(sample.values[column]), samples_behind(sample, column),
                   leaf);
    }
  }

  static constexpr std::size_t most_inlined_frames = 1000;

  const Input& file_;
  PprofMessage message_;
  StackBuilder builder_;
  std::optional<std::size_t> count_column_;
  std::optional<std::size_t> period_column_;
  std::unique_ptr<RE2> drop_;
  std::unique_ptr<RE2> keep_;
  std::unordered_map<std::uint64_t, std::vector<Frame>> frames_;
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
