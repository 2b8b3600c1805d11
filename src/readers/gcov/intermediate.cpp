// The output of `gcov -i` up to GCC 8, and of `llvm-cov gcov -i`.
#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "readers/gcov/listing.hpp"
#include "readers/gcov/source_path.hpp"

namespace profgate::readers {
namespace gcov {
namespace {

// 5,200,checksum     or, from GCC 8, with the last line:     5,12,200,checksum
ListedFunction parse_intermediate_function(std::string_view text, Listing& listing,
                                           const InputPosition& where) {
  ListedFunction function{.line = parse_line_number(take_field(text, ','), where)};
  auto calls = take_field(text, ',');
  if (parse_double(text.substr(0, text.find(',')))) {
    function.end_line = parse_line_number(calls, where);
    calls = take_field(text, ',');
  }
  function.calls = static_cast<std::int64_t>(listing.parse_count(calls, where));
  if (text.empty()) {
    throw Error(where, "expected a function's name", "the report is cut short; write it again");
  }
  function.symbol = text;
  return function;
}

Listing parse_intermediate(const Input& file) {
  Listing listing;
  std::string_view directory;
  LineCursor lines(file.content(), file.name());
  for (std::string_view rest; lines.next(rest);) {
    const auto key = take_field(rest, ':');
    if (key == "version") {
      listing.set_gcc_version(rest);
    } else if (key == "cwd") {
      directory = rest;
    } else if (key == "file") {
      listing.sources.push_back({.path = source_path(directory, rest)});
    } else if (key != "function" && key != "lcount") {
      continue;
    } else if (listing.sources.empty()) {
      throw Error(lines.position(), "expected a 'file:' line first", "write the report again with `gcov -i`");
    } else if (key == "function") {
      listing.sources.back().functions.push_back(
          parse_intermediate_function(rest, listing, lines.position()));
    } else {
      const std::uint32_t line = parse_line_number(take_field(rest, ','), lines.position());
      listing.sources.back().lines.push_back(
          {line, listing.parse_count(take_field(rest, ','), lines.position())});
    }
  }
  return listing;
}

bool sniff_intermediate(std::string_view content) {
  LineCursor lines(content.substr(0, 16384), {});
  bool has_file = false;
  for (std::string_view rest; lines.next(rest);) {
    const auto key = take_field(rest, ':');
    if (key != "version" && key != "cwd" && key != "file") {
      return has_file && (key == "function" || key == "lcount") && !rest.empty() && is_digit(rest.front());
    }
    has_file = has_file || key == "file";
  }
  return false;
}

Profile read_intermediate(const ReadRequest& request) { return read_listings(request, parse_intermediate); }

}  // namespace
}  // namespace gcov

const Format gcov_intermediate_format{.name = "gcov-intermediate",
                                      .tool = "gcov",
                                      .sniff = gcov::sniff_intermediate,
                                      .read = gcov::read_intermediate};

}  // namespace profgate::readers
