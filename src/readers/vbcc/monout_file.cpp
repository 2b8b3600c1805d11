#include "readers/vbcc/monout_file.hpp"

#include <algorithm>
#include <tuple>

#include "profgate/util/byte_cursor.hpp"
#include "profgate/util/text.hpp"

namespace profgate::readers::vbcc {
namespace {

bool is_name_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

MonoutFile read_records(std::string_view content, MonoutFile file) {
  const std::size_t figures_size = file.word_size * (file.has_self ? 3 : 2);
  for (ByteCursor cursor(content, {}, file.order); !cursor.at_end(); file.end = cursor.offset()) {
    const auto rest = cursor.rest();
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
    const std::size_t name_size = (name.size() / 4 + 1) * 4;
    if (name.empty() || is_digit(name[0]) || name_size + figures_size > rest.size() ||
        rest[name.size()] != '\0') {
      break;
    }
    cursor.bytes(name_size);
    file.records.push_back({.offset = file.end,
                            .name = name,
                            .calls = cursor.word(file.word_size),
                            .total = cursor.word(file.word_size),
                            .self = file.has_self ? cursor.word(file.word_size) : 0});
  }
  return file;
}

/// Lower is likelier. Small numbers become huge when their bytes are swapped.
auto unlikelihood(const MonoutFile& file) {
  std::size_t impossible = 0;
  std::size_t bits = 0;
  for (const Record& record : file.records) {
    impossible += record.self > record.total ? 1 : 0;
    for (const std::uint64_t figure : {record.calls, record.total, record.self}) {
      bits += static_cast<std::size_t>(std::bit_width(figure));
    }
  }
  return std::tuple(-static_cast<std::ptrdiff_t>(file.end), bits + impossible * 8);
}

}  // namespace

MonoutFile parse_monout(std::string_view content, std::optional<std::endian> order) {
  std::vector<MonoutFile> readings;
  for (const std::endian each_order : {std::endian::big, std::endian::little}) {
    for (const std::size_t word_size : {4U, 8U}) {
      for (const bool has_self : {true, false}) {
        readings.push_back(read_records(
            content, {.word_size = word_size, .has_self = has_self, .order = order.value_or(each_order)}));
      }
    }
  }
  return std::move(*std::ranges::min_element(readings, {}, unlikelihood));
}

void require_whole(const MonoutFile& parsed, const Input& file) {
  if (parsed.records.empty() || parsed.end != file.content().size()) {
    throw Error({.file = file.name(), .offset = parsed.end}, "expected a function's name and figures",
                "the file is damaged or cut short; record it again, and copy it as a binary file");
  }
}

}  // namespace profgate::readers::vbcc
