#include "readers/gcov/records.hpp"

#include <fmt/core.h>

#include <optional>

#include "profgate/util/text.hpp"

namespace profgate::readers::gcov {
namespace {

constexpr std::uint32_t notes_magic = 0x67636e6f;  // "gcno"

std::optional<std::endian> order_of_magic(std::string_view content) {
  if (content.starts_with("oncg") || content.starts_with("adcg")) {
    return std::endian::little;
  }
  if (content.starts_with("gcno") || content.starts_with("gcda")) {
    return std::endian::big;
  }
  return std::nullopt;
}

// "409*" is 4.9, "A75*" is 7.5 and "B22*" is 12.2.
std::optional<Version> decode_version(std::uint32_t word) {
  const auto first = static_cast<char>(word >> 24U);
  const auto second = static_cast<char>(word >> 16U);
  const auto third = static_cast<char>(word >> 8U);
  if (!is_digit(second) || !is_digit(third)) {
    return std::nullopt;
  }
  if (is_digit(first)) {
    return Version{first - '0', 10 * (second - '0') + (third - '0')};
  }
  if (first >= 'A' && first <= 'Z') {
    return Version{10 * (first - 'A') + (second - '0'), third - '0'};
  }
  return std::nullopt;
}

}  // namespace

std::string Version::text() const { return fmt::format("{}.{}", release, update); }

bool is_gcov_file(std::string_view content) {
  const auto order = order_of_magic(content);
  return order && (content.size() < 8 || decode_version(ByteCursor(content.substr(4), {}, *order).u32()));
}

RecordReader::RecordReader(const Input& file) : cursor_(file.content(), file.name()) {
  if (!is_gcov_file(file.content())) {
    throw Error({.file = file.name()},
                file.content().empty() ? "is empty" : "does not start as a .gcno or .gcda file does",
                damage_cure);
  }
  header_.order = *order_of_magic(file.content());
  cursor_.set_order(header_.order);
  header_.is_notes = cursor_.u32() == notes_magic;
  header_.version = *decode_version(cursor_.u32());
  header_.stamp = cursor_.u32();
  if (header_.version.at_least(12)) {
    unit_ = 1;
    header_.checksum = cursor_.u32();
  }
  if (header_.is_notes && header_.version.at_least(9)) {
    header_.directory = string(cursor_);
  }
  if (header_.is_notes && header_.version.at_least(8)) {
    header_.marks_unexecuted = cursor_.u32() != 0;
  }
}

FunctionRecord RecordReader::function(ByteCursor payload) const {
  const Version version = header_.version;
  FunctionRecord function;
  function.ident = payload.u32();
  function.line_checksum = payload.u32();
  function.graph_checksum = version.at_least(4, 7) ? payload.u32() : 0;
  if (!header_.is_notes) {
    return function;
  }
  function.symbol = string(payload);
  function.artificial = version.at_least(8) && payload.u32() != 0;
  function.file = string(payload);
  function.line = payload.u32();
  if (version.at_least(8)) {
    function.column = payload.u32();
    function.end_line = payload.u32();
    function.end_column = payload.at_end() ? 0 : payload.u32();
  }
  return function;
}

std::size_t RecordReader::block_count(ByteCursor payload) const {
  return header_.version.at_least(8) ? payload.u32() : payload.rest().size() / 4;
}

std::uint32_t RecordReader::runs(Record record) const {
  const bool per_program = header_.version.at_least(4, 7) && !header_.version.at_least(9);
  if (record.tag != (per_program ? Tag::program_summary : Tag::object_summary) || record.payload.at_end()) {
    return 0;
  }
  if (!header_.version.at_least(9)) {
    record.payload.bytes(8);  // A checksum, and the number of counters.
  }
  return record.payload.u32();
}

}  // namespace profgate::readers::gcov
