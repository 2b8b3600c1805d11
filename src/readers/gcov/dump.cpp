// Lists the records of a .gcno or .gcda file.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "profgate/util/text.hpp"
#include "readers/dumpers.hpp"
#include "readers/gcov/records.hpp"
#include "readers/gcov/working_sets.hpp"

namespace profgate::readers {
namespace gcov {
namespace {

std::string counter_name(int kind, Version version) {
  std::array<std::string_view, 10> names{"arcs",          "interval", "pow2", "topn",
                                         "indirect_call", "average",  "ior",  "time_profiler",
                                         "conditions",    "paths"};
  if (!version.at_least(7)) {
    names = {"arcs",          "interval", "pow2", "single",        "delta",
             "indirect_call", "average",  "ior",  "time_profiler", "indirect_call_topn"};
  } else if (!version.at_least(10)) {
    names[3] = "single";
    names[8] = "indirect_call_topn";
  }
  return kind < std::ssize(names) ? std::string(names.at(static_cast<std::size_t>(kind)))
                                  : fmt::format("kind {}", kind);
}

std::string arc_flag_names(std::uint32_t flags) {
  constexpr std::array<std::string_view, 5> names{"tree", "fake", "fall-through", "true", "false"};
  std::string text;
  for (const std::string_view name : names) {
    if ((flags & 1U) != 0) {
      text.append(" ").append(name);
    }
    flags >>= 1U;
  }
  return flags == 0 ? text : fmt::format("{} {:#x}", text, flags << names.size());
}

class RecordLister {
 public:
  RecordLister(const Input& file, const DumpOptions& options, std::string& out)
      : reader_(file), version_(reader_.header().version), options_(options), out_(out) {}

  void list() {
    list_header();
    for (Record record; reader_.next(record);) {
      offset_ = record.offset;
      list_record(record);
    }
    if (options_.working_sets && !reader_.header().is_notes && !has_histogram_) {
      std::ranges::sort(arc_counters_, {}, &CounterBucket::least);
      list_working_sets("this file's arc counters", arc_counters_, arc_total_);
    }
  }

 private:
  template <class... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    out_ += fmt::format(format, std::forward<Values>(values)...);
  }
  void heading(std::string_view text) {
    if (options_.positions) {
      print("{:>8}  ", offset_);
    }
    print("{}\n", text);
  }
  void detail(std::string_view text) { print("{:{}}{}\n", "", options_.positions ? 14 : 4, text); }
  void content(std::string_view text) {
    if (options_.contents) {
      detail(text);
    }
  }

  void list_header() {
    const Header& header = reader_.header();
    heading(fmt::format("gcov {}, version {}, {}-endian, stamp {:08x}", header.is_notes ? "notes" : "data",
                        version_.text(), header.order == std::endian::little ? "little" : "big",
                        header.stamp));
    if (version_.release > newest_known_gcc) {
      detail(fmt::format("newer than GCC {}, and read as that", newest_known_gcc));
    }
    if (version_.at_least(12)) {
      detail(fmt::format("checksum {:08x}", header.checksum));
    }
    if (!header.directory.empty()) {
      detail("compiled in " + printable(header.directory));
    }
    if (header.marks_unexecuted) {
      detail("can mark lines with blocks that never ran");
    }
  }

  void list_record(Record record) {
    ByteCursor& payload = record.payload;
    switch (record.tag) {
      case Tag::function:
        list_function(payload);
        break;
      case Tag::blocks:
        heading(fmt::format("  blocks: {}", reader_.block_count(payload)));
        break;
      case Tag::arcs:
        list_arcs(payload);
        break;
      case Tag::lines:
        list_lines(payload);
        break;
      case Tag::conditions:
        heading(fmt::format("  conditions: {}", payload.rest().size() / 8));
        while (!payload.at_end()) {
          const std::uint32_t block = payload.u32();
          content(fmt::format("block {}, terms {}", block, payload.u32()));
        }
        break;
      case Tag::paths:
        heading(fmt::format("  prime paths: {}", payload.u32()));
        break;
      case Tag::object_summary:
      case Tag::program_summary:
        list_summary(record);
        break;
      default:
        if (counter_kind(record.tag) >= 0) {
          list_counters(record);
        } else {
          heading(fmt::format("unknown record {:08x}: {} bytes", static_cast<std::uint32_t>(record.tag),
                              payload.rest().size()));
          list_values(payload.rest().size() / 4, [&] { return fmt::format("{:08x}", payload.u32()); });
        }
    }
  }

  /// Eight to a row, each row after the index of its first.
  template <class Next>
  void list_values(std::size_t count, Next next) {
    for (std::size_t first = 0; first < count; first += 8) {
      std::string row = fmt::format("{}:", first);
      for (std::size_t i = first; i < std::min(count, first + 8); ++i) {
        row.append(" ").append(next());
      }
      content(row);
    }
  }

  void list_function(ByteCursor payload) {
    if (payload.at_end()) {
      heading("function placeholder");
      return;
    }
    const FunctionRecord function = reader_.function(payload);
    std::string text = fmt::format("function {}, checksums {:08x} {:08x}", function.ident,
                                   function.line_checksum, function.graph_checksum);
    if (reader_.header().is_notes) {
      text +=
          fmt::format(": {} at {}:{}", printable(function.symbol), printable(function.file), function.line);
      text += version_.at_least(8) ? fmt::format(":{} to {}", function.column, function.end_line) : "";
      text += function.end_column != 0 ? fmt::format(":{}", function.end_column) : "";
      text += function.artificial ? ", artificial" : "";
    }
    heading(text);
  }

  void list_arcs(ByteCursor payload) {
    const std::uint32_t from = payload.u32();
    heading(fmt::format("  arcs from block {}: {}", from, payload.rest().size() / 8));
    while (!payload.at_end()) {
      const std::uint32_t to = payload.u32();
      content(fmt::format("{} -> {}{}", from, to, arc_flag_names(payload.u32())));
    }
  }

  void list_lines(ByteCursor payload) {
    const std::uint32_t block = payload.u32();
    std::vector<std::string> rows;
    std::size_t count = 0;
    reader_.lines(
        payload, [&](std::string_view file) { rows.push_back(printable(file) + ":"); },
        [&](std::uint32_t line) {
          (rows.empty() ? rows.emplace_back() : rows.back()) += fmt::format(" {}", line);
          ++count;
        });
    heading(fmt::format("  lines of block {}: {}", block, count));
    for (const std::string& row : rows) {
      content(row);
    }
  }

  void list_counters(Record record) {
    heading(fmt::format("  counters ({}): {}{}", counter_name(counter_kind(record.tag), version_),
                        record.counter_count(), record.omitted_zeros != 0 ? ", all zero" : ""));
    list_values(record.counter_count() - record.omitted_zeros, [&] {
      const std::int64_t value = read_counter(record.payload);
      if (record.tag == Tag::arc_counters && value > 0) {
        const auto size = static_cast<std::uint64_t>(value);
        arc_counters_.push_back({1, size, size});
        arc_total_ += size;
      }
      return std::to_string(value);
    });
  }

  void list_summary(Record record) {
    ByteCursor& payload = record.payload;
    const std::string_view name = record.tag == Tag::object_summary ? "object summary" : "program summary";
    if (payload.at_end()) {
      heading(fmt::format("{}: empty", name));
      return;
    }
    if (version_.at_least(9)) {
      const std::uint32_t runs = payload.u32();
      heading(fmt::format("{}: runs {}, sum of each run's largest counter {}", name, runs, payload.u32()));
      return;
    }
    const std::array words{payload.u32(), payload.u32(), payload.u32()};
    heading(fmt::format("{}: runs {}, counters {}, checksum {:08x}", name, words[2], words[1], words[0]));
    if (payload.at_end()) {  // Clang stops here.
      return;
    }
    const std::array sums{read_counter(payload), read_counter(payload), read_counter(payload)};
    detail(
        fmt::format("sum {}, largest counter {}, sum of each run's largest {}", sums[0], sums[1], sums[2]));
    if (!payload.at_end()) {
      list_histogram(payload, static_cast<std::uint64_t>(sums[0]));
    }
  }

  void list_histogram(ByteCursor payload, std::uint64_t total) {
    has_histogram_ = true;
    std::array<std::uint32_t, 8> present{};
    std::ranges::generate(present, [&] { return payload.u32(); });
    std::vector<CounterBucket> buckets;
    for (std::size_t i = 0; i < 32 * present.size(); ++i) {
      if ((present.at(i / 32) >> (i % 32) & 1U) != 0) {
        const CounterBucket bucket{payload.u32(), static_cast<std::uint64_t>(read_counter(payload)),
                                   static_cast<std::uint64_t>(read_counter(payload))};
        content(fmt::format("bucket {}: counters {}, least {}, sum {}", i, bucket.counters, bucket.least,
                            bucket.sum));
        buckets.push_back(bucket);
      }
    }
    if (options_.working_sets) {
      list_working_sets("the whole program's arc counters", buckets, total);
    }
  }

  void list_working_sets(std::string_view subject, std::span<const CounterBucket> buckets,
                         std::uint64_t total) {
    print("working sets of {}, which add up to {}\n", subject, total);
    for (const WorkingSet& set : working_sets(buckets, total)) {
      detail(fmt::format("{:5.2f}%: counters {}, least {}", 100 * set.share, set.counters, set.least));
    }
  }

  RecordReader reader_;
  Version version_;
  const DumpOptions& options_;
  std::string& out_;
  std::size_t offset_ = 0;
  bool has_histogram_ = false;
  std::vector<CounterBucket> arc_counters_;
  std::uint64_t arc_total_ = 0;
};

}  // namespace
}  // namespace gcov

void dump_gcov(const Input& file, const DumpOptions& options, std::string& out) {
  gcov::RecordLister(file, options, out).list();
}

}  // namespace profgate::readers
