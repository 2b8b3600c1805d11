// What gcov's reports and LCOV have in common: calls by function, and counts by line.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profgate/util/error.hpp"
#include "readers/format.hpp"

namespace profgate::readers::gcov {

struct ListedFunction {
  std::string symbol;
  std::uint32_t line = 0;      ///< 0 if unknown.
  std::uint32_t end_line = 0;  ///< 0 if unknown.
  std::int64_t calls = unknown_calls;
};

struct ListedLine {
  std::uint32_t line = 0;
  double count = 0;
  FunctionId owner = no_function;  ///< An index into the source's functions, if the report says whose it is.
};

/// Repeated sources, functions and lines add up.
struct ListedSource {
  std::string path;
  std::vector<ListedFunction> functions;
  std::vector<ListedLine> lines;
};

/// One file's content.
struct Listing {
  std::vector<ListedSource> sources;
  std::string compiler;
  std::uint64_t runs = 0;
  std::vector<Defect> defects;

  /// Returns the count that `value` stands for. A negative one, even if printed as unsigned, is a defect.
  double checked_count(double value, const InputPosition& where);
  /// As checked_count, from text.
  double parse_count(std::string_view text, const InputPosition& where);
  /// Keeps only the first, as a file may have the same fault on every line.
  void add_defect(std::string cause, std::string cure);
  /// `version` is like "12.2.0".
  void set_gcc_version(std::string_view version);
};

[[nodiscard]] std::uint32_t parse_line_number(std::string_view text, const InputPosition& where);

/// Cuts the text up to the next `separator`, or to the end, off the front of `rest`.
std::string_view take_field(std::string_view& rest, char separator);

/// One run, with the metric "lines".
[[nodiscard]] Profile profile_of(std::span<const Listing> listings);

/// For formats with a file for each object or source. Folders that all list the same sources are repeated
/// runs; any other files are added up.
[[nodiscard]] Profile read_listings(const ReadRequest& request, Listing (*parse)(const Input&));

}  // namespace profgate::readers::gcov
