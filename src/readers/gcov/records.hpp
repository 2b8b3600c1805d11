// The records of a .gcno or .gcda file, in the layout of whichever compiler version wrote it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profgate/util/byte_cursor.hpp"
#include "profgate/util/input.hpp"

namespace profgate::readers::gcov {

enum class Tag : std::uint32_t {
  function = 0x01000000,
  blocks = 0x01410000,
  arcs = 0x01430000,
  lines = 0x01450000,
  conditions = 0x01470000,
  paths = 0x01490000,
  arc_counters = 0x01a10000,  ///< The first kind of counter; see counter_kind().
  object_summary = 0xa1000000,
  program_summary = 0xa3000000,
};

/// 0 for arc counters, 1 and up for the other kinds, -1 for a record that holds no counters.
[[nodiscard]] constexpr int counter_kind(Tag tag) {
  const auto distance = static_cast<std::uint32_t>(tag) - static_cast<std::uint32_t>(Tag::arc_counters);
  return distance % 0x20000 == 0 && distance / 0x20000 < 32 ? static_cast<int>(distance / 0x20000) : -1;
}

inline constexpr std::uint32_t arc_on_tree = 1;  ///< It has no counter, and is solved from the others.
inline constexpr std::uint32_t arc_fake = 2;     ///< From a call that may not return, to the exit.

inline constexpr int newest_known_gcc = 16;
inline constexpr std::string_view damage_cure =
    "the file is damaged; rebuild, delete the .gcda files and run the program again";

/// The GCC release whose layout a file has. Clang imitates one.
struct Version {
  int release = 0;
  int update = 0;

  [[nodiscard]] bool at_least(int other_release, int other_update = 0) const {
    return release != other_release ? release > other_release : update >= other_update;
  }
  [[nodiscard]] std::string text() const;
};

struct Header {
  bool is_notes = false;
  std::endian order = std::endian::little;
  Version version;
  std::uint32_t stamp = 0;        ///< Equal in the notes and data of one compilation.
  std::uint32_t checksum = 0;     ///< From GCC 12. Differs between notes and data.
  std::string_view directory;     ///< Where the compiler ran; in notes from GCC 9.
  bool marks_unexecuted = false;  ///< In notes from GCC 8.
};

struct Record {
  Tag tag{};
  std::size_t offset = 0;
  ByteCursor payload{{}, {}};
  std::size_t omitted_zeros = 0;  ///< From GCC 11, counters that are all zero have no payload.

  [[nodiscard]] std::size_t counter_count() const { return omitted_zeros + payload.rest().size() / 8; }
};

/// Data files have only the first three fields.
struct FunctionRecord {
  std::uint32_t ident = 0;
  std::uint32_t line_checksum = 0;
  std::uint32_t graph_checksum = 0;
  std::string_view symbol;
  std::string_view file;
  bool artificial = false;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t end_line = 0;
  std::uint32_t end_column = 0;
};

[[nodiscard]] bool is_gcov_file(std::string_view content);

/// Has the processor fetch bytes that are read soon. It does not foresee jumps from name to name.
inline void prefetch(std::string_view bytes) {
  constexpr std::size_t cache_line = 64;
  for (std::size_t offset = 0; offset < bytes.size(); offset += cache_line) {
    __builtin_prefetch(&bytes[offset]);
  }
}

/// The low word comes first in both byte orders.
inline std::int64_t read_counter(ByteCursor& cursor) {
  const std::uint64_t low = cursor.u32();
  return static_cast<std::int64_t>(std::uint64_t{cursor.u32()} << 32U | low);
}

/// Throws on anything that runs past its record or the file. The file must outlive it and what it returns.
class RecordReader {
 public:
  explicit RecordReader(const Input& file);

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] std::size_t offset() const { return cursor_.offset(); }
  [[nodiscard]] std::string_view rest() const { return cursor_.rest(); }
  /// Passes over whole records.
  void skip(std::size_t bytes) { cursor_.bytes(bytes); }

  /// False at the end. Bytes after the end mark are left over from a longer file, and are not read.
  bool next(Record& record) {
    if (cursor_.at_end() && header_.is_notes) {  // Only data files must have an end mark.
      return false;
    }
    record.offset = cursor_.offset();
    record.tag = Tag{cursor_.u32()};
    if (record.tag == Tag{}) {
      return false;
    }
    const std::uint32_t length = cursor_.u32();
    const bool omitted = static_cast<std::int32_t>(length) < 0 && counter_kind(record.tag) >= 0;
    record.omitted_zeros = omitted ? (0U - length) * unit_ / 8 : 0;
    record.payload = cursor_.slice(omitted ? 0 : length * unit_);
    return true;
  }

  [[nodiscard]] FunctionRecord function(ByteCursor payload) const;
  [[nodiscard]] std::size_t block_count(ByteCursor payload) const;
  /// How many processes a summary record counts; 0 for any other record.
  [[nodiscard]] std::uint32_t runs(Record record) const;

  /// Walks what follows the block number in a LINES record.
  template <class OnFile, class OnLine>
  void lines(ByteCursor& payload, OnFile on_file, OnLine on_line) const {
    while (!payload.at_end()) {
      if (const std::uint32_t line = payload.u32(); line != 0) {
        on_line(line);
      } else if (const auto file = string(payload); !file.empty()) {
        on_file(file);
      }
    }
  }

 private:
  std::string_view string(ByteCursor& cursor) const {
    auto text = cursor.bytes(cursor.u32() * unit_);
    while (text.ends_with('\0')) {
      text.remove_suffix(1);
    }
    return text;
  }

  ByteCursor cursor_;
  Header header_;
  std::size_t unit_ = 4;  ///< Lengths count words until GCC 12, and bytes since.
};

}  // namespace profgate::readers::gcov
