// Reads the table that vprof, vbcc's viewer, prints for a mon.out.
#include <fmt/core.h>

#include <optional>

#include "profgate/util/line_cursor.hpp"
#include "readers/format.hpp"
#include "readers/gprof_text/lines.hpp"
#include "readers/vbcc/timings.hpp"

namespace profgate::readers {
namespace vbcc {
namespace {

using gprof_text::after_words;
using gprof_text::Fields;

/// Moves past the two lines of the header, and says whether the table has self time.
std::optional<bool> find_header(LineCursor& lines) {
  for (std::string_view line; lines.next(line);) {
    const bool has_self = after_words(line, {"%", "total", "local", "local", "total"}).has_value();
    if (has_self || after_words(line, {"%", "total", "total", "function", "name"})) {
      while (lines.next(line) && Fields(line).at_end()) {
      }
      if (Fields(line).word() == "time") {
        return has_self;
      }
    }
  }
  return std::nullopt;
}

bool is_vprof_table(std::string_view content) {
  LineCursor lines(content.substr(0, 4096), {});
  return find_header(lines).has_value();
}

/// Returns the row's percentage.
/// 0.1: " n.a.       3.900        250       15.600       draw_frame"
/// 0.2: "15.44    3.90    0.65       250      2.600     15.600  draw_frame"
std::optional<double> read_row(Fields fields, Profile& profile) {
  const bool has_self = profile.metrics.front().has_self;
  const auto percent = Fields(fields).quotient().value_or(gprof_text::Figure{});
  fields.word();
  const auto total = fields.figure();
  const auto self = has_self ? fields.figure() : gprof_text::Figure{};
  const auto count = fields.count();
  if (!total || !self || !count || !fields.quotient() || (has_self && !fields.quotient()) ||
      fields.at_end()) {
    return std::nullopt;
  }
  add_timing(profile, fields.text(), count->calls, total->value(), self->value());
  return percent.value();
}

Profile read_table(const Input& file) {
  LineCursor lines(file.content(), file.name());
  Profile profile = empty_timings(find_header(lines).value_or(false));
  double percent = 0;
  for (std::string_view line; lines.next(line);) {
    Fields fields(line);
    if (const auto share = read_row(fields, profile)) {
      percent += *share;
    } else if (const auto word = Fields(fields).word(); word == "n.a." || word == "%" || fields.figure()) {
      throw Error(lines.position(), fmt::format("expected a row of vprof's table, found {}", excerpt(line)),
                  "keep one whole table in each file, or give profgate the mon.out");
    }
  }
  if (profile.functions.empty()) {
    throw Error({.file = file.name()}, "vprof's table has no rows",
                "compile with -prof, and run the program again");
  }
  if (percent > 0 && percent + 0.005 * static_cast<double>(profile.functions.size()) < 99.9) {
    profile.cut_short = true;
    profile.warn(cut_short_warning(file.name()));
  }
  return profile;
}

Profile read_tables(const ReadRequest& request) { return read_each(request, read_table); }

}  // namespace
}  // namespace vbcc

const Format vprof_format{
    .name = "vprof-text", .tool = "vprof", .sniff = vbcc::is_vprof_table, .read = vbcc::read_tables};

}  // namespace profgate::readers
