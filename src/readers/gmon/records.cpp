#include "readers/gmon/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "profgate/util/byte_cursor.hpp"

namespace profgate::readers::gmon {
namespace {

constexpr std::size_t gnu_header_size = 20;
constexpr std::uint32_t bsd44_version = 0x00051879;
constexpr std::string_view record_again =
    "run the program again, and copy the file as binary once it has exited";

std::size_t bsd_header_size(const Layout& layout) {
  return 2 * layout.pointer_size + (layout.dialect == Dialect::bsd44 ? 24 : 4);
}

/// The pointer size is not stored, but it decides where the first histogram's unit name stands.
std::optional<Layout> detect_gnu(std::string_view content) {
  if (content.size() < 8 || !content.starts_with("gmon") || content[5] != 0 || content[6] != 0) {
    return std::nullopt;
  }
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const bool is_narrow = content.size() >= 45 && std::ranges::all_of(content.substr(37, 3), is_letter) &&
                         !content.substr(45).starts_with("seconds");
  return Layout{.pointer_size = is_narrow ? 4U : 8U,
                .order = content[4] == 0 ? std::endian::big : std::endian::little};
}

/// With no magic number, the header must describe a histogram of one bin for every 2, 4 or 8 bytes of code.
bool is_bsd(std::string_view content, const Layout& layout) {
  const std::size_t header_size = bsd_header_size(layout);
  if (content.size() < header_size) {
    return false;
  }
  ByteCursor cursor(content, "", layout.order);
  const std::uint64_t low = cursor.word(layout.pointer_size);
  const std::uint64_t high = cursor.word(layout.pointer_size);
  const std::uint64_t size = cursor.u32();
  if (low >= high || size < header_size) {
    return false;
  }
  if (layout.dialect == Dialect::bsd44) {
    return cursor.u32() == bsd44_version;
  }
  const std::uint64_t bin_bytes = size - header_size;
  const auto covers = [&](std::uint64_t step) { return bin_bytes - (high - low) / step < 16; };
  if (size > content.size() || bin_bytes < 64 || (low | high | size) % 2 != 0 ||
      !(covers(1) || covers(2) || covers(4))) {
    return false;
  }
  cursor.bytes(bin_bytes);
  return cursor.rest().size() < layout.pointer_size || cursor.word(layout.pointer_size) - low < high - low;
}

void read_bins(ByteCursor& cursor, Histogram& histogram) {
  static constexpr std::array<char, 64> zeros{};
  constexpr std::string_view empty_run(zeros.data(), zeros.size());
  ByteCursor bins = cursor.slice(std::size_t{2} * histogram.bin_count);
  for (std::uint32_t index = 0; !bins.at_end();) {
    if (index % 32 == 0 && bins.rest().starts_with(empty_run)) {
      bins.bytes(empty_run.size());
      index += 32;
      continue;
    }
    if (const std::uint16_t samples = bins.u16(); samples != 0) {
      histogram.bins.push_back({index, samples});
    }
    ++index;
  }
}

class RecordReader {
 public:
  RecordReader(const Input& file, Records& records, std::vector<std::size_t>* arc_offsets)
      : cursor_(file.content(), file.name(), records.layout.order),
        records_(records),
        arc_offsets_(arc_offsets) {}

  void read_gnu() {
    cursor_.bytes(4);
    if (const auto version = cursor_.u32(); version != 1) {
      throw Error({.file = records_.file},
                  fmt::format("gmon version {} is unknown; only version 1 can be read", version),
                  "give gprof's text report of it instead");
    }
    cursor_.bytes(gnu_header_size - 8);
    do {
      const auto where = cursor_.position();
      const std::size_t offset = cursor_.offset();
      const unsigned tag = cursor_.u8();
      if (tag == 0) {
        gnu_histogram(offset);
      } else if (records_.histograms.empty()) {
        throw Error(where, "the file does not start with a histogram", record_again);
      } else if (tag == 1) {
        arc(offset, 4);
      } else if (tag == 2) {
        cursor_.bytes(2 * records_.layout.pointer_size * cursor_.u32());  // block counts, which nothing uses
      } else {
        throw Error(where, fmt::format("expected a record tag from 0 to 2, found {}", tag), record_again);
      }
    } while (!cursor_.at_end());
  }

  void read_bsd() {
    const std::size_t header_size = bsd_header_size(records_.layout);
    Histogram histogram{.low = address(), .high = address(), .rate = 100, .unit = "seconds"};
    histogram.bin_count = static_cast<std::uint32_t>((cursor_.u32() - header_size) / 2);
    if (records_.layout.dialect == Dialect::bsd44) {
      cursor_.u32();
      histogram.rate = cursor_.u32();
      cursor_.bytes(12);
    }
    add(std::move(histogram));
    while (!cursor_.at_end()) {
      arc(cursor_.offset(), records_.layout.pointer_size);
    }
  }

 private:
  std::uint64_t address() { return cursor_.word(records_.layout.pointer_size); }

  void gnu_histogram(std::size_t offset) {
    Histogram histogram{.offset = offset,
                        .low = address(),
                        .high = address(),
                        .bin_count = cursor_.u32(),
                        .rate = cursor_.u32()};
    const auto unit = cursor_.bytes(16).substr(0, 15);
    histogram.unit = unit.substr(0, unit.find('\0'));
    add(std::move(histogram));
  }

  void add(Histogram histogram) {
    const InputPosition where{.file = records_.file, .offset = histogram.offset};
    if (histogram.low >= histogram.high || histogram.rate == 0 || histogram.bin_count == 0) {
      throw Error(where, "the histogram has no address range, bins or sampling rate", record_again);
    }
    if (!records_.histograms.empty() && (histogram.rate != records_.histograms.front().rate ||
                                         histogram.unit != records_.histograms.front().unit)) {
      throw Error(where, "the histograms differ in rate or unit", record_again);
    }
    read_bins(cursor_, histogram);
    records_.histograms.push_back(std::move(histogram));
    if (records_.histograms.size() == 1) {
      records_.arcs.reserve(cursor_.rest().size() / (2 * records_.layout.pointer_size + 4));
    }
  }

  void arc(std::size_t offset, std::size_t count_size) {
    records_.arcs.push_back({.from = address(), .self = address(), .count = cursor_.word(count_size)});
    if (arc_offsets_) {
      arc_offsets_->push_back(offset);
    }
  }

  ByteCursor cursor_;
  Records& records_;
  std::vector<std::size_t>* arc_offsets_;
};

}  // namespace

std::uint64_t Histogram::bin_start(std::uint32_t index) const {
  const std::uint64_t range = high - low;
  if (range / bin_count > 16) {
    // Bins this wide come from a debug probe or a board's own runtime, which divide the range evenly.
    return low + range / bin_count * index + range % bin_count * index / bin_count;
  }
  // profil() counts a sample in bin (pc - low) / 2 * scale / 65536, and monstartup works the scale out in
  // single precision.
  const float ratio =
      std::min(1.0F, static_cast<float>(std::uint64_t{2} * bin_count) / static_cast<float>(range));
  const auto scale = static_cast<std::uint64_t>(ratio * 65536);
  return low + std::min(range, 2 * ((std::uint64_t{index} * 65536 + scale - 1) / scale));
}

std::uint64_t Records::low() const { return std::ranges::min_element(histograms, {}, &Histogram::low)->low; }

std::uint64_t Records::high() const {
  return std::ranges::max_element(histograms, {}, &Histogram::high)->high;
}

std::uint64_t Records::samples() const {
  std::uint64_t total = 0;
  for (const Histogram& histogram : histograms) {
    for (const Bin& bin : histogram.bins) {
      total += bin.samples;
    }
  }
  return total;
}

std::optional<Layout> detect_layout(std::string_view content) {
  if (const auto gnu = detect_gnu(content)) {
    return gnu;
  }
  for (const Dialect dialect : {Dialect::bsd44, Dialect::old_bsd}) {
    for (const std::size_t pointer_size : {8U, 4U}) {
      for (const std::endian order : {std::endian::little, std::endian::big}) {
        if (const Layout layout{dialect, pointer_size, order}; is_bsd(content, layout)) {
          return layout;
        }
      }
    }
  }
  return std::nullopt;
}

void read_records(const Input& file, Records& records, std::vector<std::size_t>* arc_offsets) {
  const auto layout = detect_layout(file.content());
  if (!layout) {
    throw Error({.file = file.name()}, "not a gmon file",
                "give the gmon.out that a program built with -pg wrote");
  }
  records = {.file = file.name(), .layout = *layout};
  RecordReader reader(file, records, arc_offsets);
  if (layout->dialect == Dialect::gnu) {
    reader.read_gnu();
  } else {
    reader.read_bsd();
  }
}

}  // namespace profgate::readers::gmon
