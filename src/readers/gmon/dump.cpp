// Lists the records of a gmon file, with function names where the executable can be found.
#include <fmt/core.h>

#include <array>
#include <exception>

#include "profgate/model/working_set.hpp"
#include "profgate/symbols/name.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"
#include "readers/dumpers.hpp"
#include "readers/gmon/call_sites.hpp"
#include "readers/gmon/executable_finder.hpp"
#include "readers/gmon/fit.hpp"

namespace profgate::readers {
namespace gmon {
namespace {

class RecordPrinter {
 public:
  /// `executable` may be null.
  RecordPrinter(const Records& records, const Executable* executable, const DumpOptions& options,
                std::string& out)
      : records_(records), executable_(executable), options_(options), out_(out) {}

  void print(std::span<const std::size_t> arc_offsets) {
    for (const Histogram& histogram : records_.histograms) {
      print_histogram(histogram);
    }
    std::optional<CallerFinder> callers;
    if (executable_) {
      callers.emplace(records_, *executable_);
    }
    for (std::size_t i = 0; i < records_.arcs.size(); ++i) {
      const Arc& arc = records_.arcs[i];
      const auto callee = function_at(arc.self);
      const auto caller = callee ? callers->caller(arc, *callee) : std::nullopt;
      out_ += fmt::format("{}arc {:#x}{} -> {:#x}{}, count {}\n", position(arc_offsets[i]), arc.from,
                          label(caller), arc.self, label(callee), arc.count);
    }
    if (options_.working_sets) {
      print_working_sets();
    }
  }

 private:
  [[nodiscard]] std::string position(std::size_t offset) const {
    return options_.positions ? fmt::format("{}: ", offset) : "";
  }
  [[nodiscard]] std::optional<std::uint32_t> function_at(std::uint64_t address) const {
    return executable_ ? executable_->functions.holding(address) : std::nullopt;
  }
  [[nodiscard]] std::string label(std::optional<std::uint32_t> function) const {
    return function ? fmt::format(" <{}>", printable(demangle(executable_->functions[*function].name))) : "";
  }

  void print_histogram(const Histogram& histogram) {
    out_ += fmt::format("{}histogram {:#x} to {:#x}, {} bins ({} with samples), rate {}, unit {}\n",
                        position(histogram.offset), histogram.low, histogram.high, histogram.bin_count,
                        histogram.bins.size(), histogram.rate, printable(histogram.unit));
    for (const Bin& bin : options_.contents ? std::span(histogram.bins) : std::span<const Bin>()) {
      const std::uint64_t address = histogram.bin_start(bin.index);
      out_ += fmt::format("  bin {} at {:#x}{}, samples {}\n", bin.index, address,
                          label(function_at(address)), bin.samples);
    }
  }

  void print_working_sets() {
    Column counts;
    for (const Arc& arc : records_.arcs) {
      counts.push_back(static_cast<double>(arc.count));
    }
    for (const double percent : {50.0, 90.0, 99.0, 99.9}) {
      out_ += fmt::format("working set: {} of {} arcs make {}% of the calls\n",
                          working_set(counts, percent / 100).size(), counts.size(), percent);
    }
  }

  const Records& records_;
  const Executable* executable_;
  const DumpOptions& options_;
  std::string& out_;
};

std::string describe(const Layout& layout) {
  constexpr auto dialects = std::to_array<std::string_view>({"GNU", "4.4BSD", "old BSD"});
  return fmt::format("{} layout, {}-bit, {}-endian", dialects.at(static_cast<std::size_t>(layout.dialect)),
                     8 * layout.pointer_size, layout.order == std::endian::big ? "big" : "little");
}

}  // namespace
}  // namespace gmon

void dump_gmon(const Input& file, const DumpOptions& options, std::string& out) {
  gmon::Records records;
  std::vector<std::size_t> arc_offsets;
  std::exception_ptr damage;
  try {
    gmon::read_records(file, records, &arc_offsets);
  } catch (const Error&) {
    damage = std::current_exception();
  }
  out += fmt::format("gmon file, {}\n", gmon::describe(records.layout));
  if (!records.histograms.empty()) {
    gmon::ExecutableFinder finder(options.read.executables);
    const Executable* executable = nullptr;
    try {
      executable = &finder.find(records);
      gmon::adapt_to_executable(records, *executable);
      out += fmt::format("executable {}\n", printable(executable->path));
    } catch (const Error& error) {
      out += fmt::format("no names: {}\n", printable(error.what()));
    }
    gmon::RecordPrinter(records, executable, options, out).print(arc_offsets);
  }
  if (damage) {
    std::rethrow_exception(damage);
  }
}

}  // namespace profgate::readers
