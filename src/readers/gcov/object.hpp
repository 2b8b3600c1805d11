// Turns the notes and data of one object file into block, branch and line counts.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profgate/model/profile.hpp"
#include "readers/gcov/records.hpp"

namespace profgate::readers::gcov {

/// A range of one of ObjectCounts' tables.
struct Slice {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  /// From `first` to the table's end.
  [[nodiscard]] static Slice tail(const auto& table, std::size_t first) {
    return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(table.size() - first)};
  }

  template <class Table>
  [[nodiscard]] auto of(const Table& table) const {
    return std::span(table).subspan(first, count);
  }
};

struct LineCount {
  std::uint32_t file;  ///< An index into ObjectCounts::files.
  std::uint32_t line;
  double count;
};

/// The lines that a copy of a function spans, and how it ran.
struct CopyCounts {
  std::uint32_t line = 0;
  std::uint32_t end_line = 0;
  bool ran = false;
  std::int64_t calls = 0;
  std::int64_t iterations = 0;
  std::uint64_t shape = 0;
  Slice blocks;
  Slice branches;
  Slice lines;  ///< Those that ran, each once.
};

/// One object's copy of a function. An inline function has one in each object that uses it.
struct FunctionCopy {
  std::string_view symbol;
  std::uint32_t file = 0;
  std::uint32_t counts = 0;  ///< An index into ObjectCounts::counts, which several may share.
};

struct ObjectSummary {
  Version version;
  bool from_clang = false;
  std::size_t function_count = 0;
  std::uint64_t runs = 0;
  std::string negative_function;  ///< The first symbol with a count that no execution can give, if any.
};

/// The symbols are views into the notes.
struct ObjectCounts {
  ObjectSummary summary;
  std::vector<FunctionCopy> functions;
  std::vector<CopyCounts> counts;
  std::vector<std::string> files;
  std::vector<Block> blocks;
  std::vector<std::int64_t> branches;
  std::vector<LineCount> lines;
};

/// Without `data`, every count is zero. Throws if a file is damaged, or the two do not fit.
[[nodiscard]] ObjectCounts read_object(const Input& notes, const Input* data);

}  // namespace profgate::readers::gcov
