#include "readers/loader/recognise.hpp"

#include <fmt/core.h>
#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <array>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "readers/loader/other_files.hpp"

namespace profgate::readers::loader {
namespace {

// Formats with a magic number or a strict header come first, and those known only by their shape last. A
// .gcov file may quote any text, and vprof's rows look like gprof's.
constexpr std::array format_table{
    KnownFormat{&gcov_format},
    KnownFormat{&gmon_format, true},
    KnownFormat{&gcov_json_format},
    KnownFormat{&lcov_format},
    KnownFormat{&gcov_intermediate_format},
    KnownFormat{&gcov_text_format},
    KnownFormat{&callgrind_format},
    KnownFormat{&monout_format, true},
    KnownFormat{&vprof_format, true},
    KnownFormat{&gprof_text_format, true},
    KnownFormat{&perf_script_format, true},
    KnownFormat{&pprof_format, true},
    KnownFormat{&folded_format, true},
};

/// What marks a pprof file may come at its very end, so its start is known only as a run of protobuf fields.
bool starts_like_pprof(std::string_view start) {
  constexpr protozero::pbf_tag_type last_field = 15;
  std::size_t fields = 0;
  try {
    for (protozero::pbf_reader reader(start.data(), start.size()); reader.next(); reader.skip()) {
      if (reader.tag() > last_field) {
        return false;
      }
      ++fields;
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return fields > 8;
  } catch (const protozero::exception&) {
    return false;
  }
  return fields > 8;
}

/// UTF-16 or UTF-32 that Input could not convert, for want of a byte order mark. It can pass for a mon.out.
bool is_wide_text(std::string_view content) {
  const auto start = content.substr(0, 256);
  const auto is_text = [](char c) { return is_space(c) || (c >= ' ' && c <= '~'); };
  const auto letters = static_cast<std::size_t>(std::ranges::count_if(start, is_text));
  const auto zeros = static_cast<std::size_t>(std::ranges::count(start, '\0'));
  return letters + zeros == start.size() && letters > 4 && (zeros == letters || zeros == 3 * letters);
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string_view without_gz(std::string_view path) {
  const auto name = base_name(path);
  return name.ends_with(".gz") ? name.substr(0, name.size() - 3) : name;
}

std::string_view extension_of(std::string_view name) {
  return name.substr(std::min(name.rfind('.'), name.size()));
}

/// A profile in a text format that starts on a later line, as in the log of the job that printed it.
std::optional<Error> explain_text_above(const Input& file) {
  constexpr std::size_t most_lines_above = 200;
  LineCursor lines(file.content().substr(0, std::size_t{1} << 17U), file.name());
  for (std::string_view line; lines.next(line) && lines.position().line <= most_lines_above;) {
    const std::string_view rest = lines.rest();
    for (const Format* format :
         {&lcov_format, &gcov_intermediate_format, &gcov_text_format, &callgrind_format}) {
      if (format->sniff(rest)) {
        return Error({.file = file.name(), .line = lines.position().line + 1},
                     fmt::format("{} data starts here, below text that is no part of it", format->name),
                     "remove the lines above, or have the profiler write to a file of its own");
      }
    }
  }
  return std::nullopt;
}

/// Binary content that starts as a known format does, or text in an encoding that cannot be told.
std::optional<Error> explain_binary(const Input& file) {
  const auto content = file.content();
  const InputPosition where{.file = file.name()};
  constexpr std::string_view copy_cure = "record it again, and copy it as a binary file";
  if (is_one_of(content.substr(0, 4), {"oncg", "adcg", "gcno", "gcda"})) {
    return Error(where, "starts like a .gcno or .gcda file, but its version is damaged or is no GCC's",
                 "write a report with the same compiler's gcov (`gcov -b`), and give that instead");
  }
  if (content.starts_with("gmon")) {
    return Error(where, "starts like a gmon.out, but its header is damaged or cut short", copy_cure);
  }
  if (starts_like_pprof(content) && !is_wide_text(content)) {
    return Error(where, "starts like pprof data, but is damaged or cut short before its names", copy_cure);
  }
  if (is_wide_text(content)) {
    return Error(where, "is text in UTF-16 or UTF-32 without a byte order mark",
                 "save it as UTF-8, as with `iconv -f UTF-16LE -t UTF-8`");
  }
  return std::nullopt;
}

}  // namespace

std::span<const KnownFormat> known_formats() { return format_table; }

const KnownFormat* recognise(std::string_view content) {
  if (content.empty() || find_foreign_binary(content) || is_wide_text(content)) {
    return nullptr;
  }
  const auto* found = std::ranges::find_if(
      format_table, [&](const KnownFormat& known) { return known.format->sniff(content); });
  return found == format_table.end() ? nullptr : found;
}

bool starts_like_profile(std::string_view start) {
  return holds_workloads(start) || recognise(start) != nullptr || starts_like_pprof(start);
}

bool needs_converting(std::string_view content) {
  const ForeignBinary* kind = find_foreign_binary(content);
  return kind != nullptr && kind->is_profile;
}

bool has_profile_name(std::string_view path) {
  const auto name = without_gz(path);
  const auto without_pid = name.substr(0, name.find_last_not_of("0123456789.-") + 1);
  return is_one_of(without_pid, {"gmon.out", "gmon.sum", "mon.out", "callgrind.out", "cachegrind.out"}) ||
         is_one_of(extension_of(name), {".gcda", ".gcno", ".gcov", ".lcov", ".gmon", ".gprof", ".callgrind",
                                        ".folded", ".pprof", ".profgate", ".snapshot"}) ||
         name.ends_with(".gcov.json");
}

bool has_unrelated_name(std::string_view path) {
  return is_one_of(extension_of(without_gz(path)),
                   {".c",     ".cc",   ".cpp", ".cxx", ".h",    ".hh",   ".hpp",  ".hxx", ".inc", ".i",
                    ".ii",    ".s",    ".S",   ".py",  ".sh",   ".pl",   ".js",   ".rs",  ".go",  ".java",
                    ".cmake", ".make", ".md",  ".rst", ".adoc", ".html", ".texi", ".tex", ".yml", ".yaml",
                    ".patch", ".diff", ".d",   ".o",   ".obj",  ".so",   ".tar",  ".tgz"}) ||
         base_name(path).starts_with("README");
}

std::optional<Error> explain_near_miss(const Input& file) {
  const auto start = file.content().substr(0, 4096);
  const bool is_binary = std::ranges::any_of(start, [](char c) { return c >= '\0' && c < '\b'; }) ||
                         is_one_of(start.substr(0, 4), {"oncg", "adcg"});
  if (is_binary) {
    return explain_binary(file);
  }
  auto reason = explain_text_above(file);
  return reason ? reason : explain_profiler_text(file);
}

Error not_a_profile(const Input& file) {
  const InputPosition where{.file = file.name()};
  const auto content = file.content();
  if (const ForeignBinary* kind = find_foreign_binary(content)) {
    return {where, fmt::format("is {}", kind->what), kind->cure};
  }
  if (trim(content).empty()) {
    return {
        where, "is empty",
        "check that the profiled program exited normally, and that the step that writes this file succeeded"};
  }
  for (const auto explain : {explain_near_miss, explain_document}) {
    if (auto reason = explain(file)) {
      return *reason;
    }
  }
  if (has_profile_name(file.name())) {
    return {where, "is named like a profile, but its content is damaged or cut short",
            "record it again, and copy it as a binary file"};
  }
  const auto start = trim(content.substr(0, 4096));
  const bool is_text = start.find('\0') == std::string_view::npos;
  return {where,
          "is not a profile in any known format" +
              (is_text ? "; it starts " + excerpt(start.substr(0, start.find_first_of("\r\n"))) : ""),
          "give gprof's report (in English, with its header), gmon.out, gcov or LCOV data, callgrind, "
          "perf script, folded stacks, pprof, mon.out, Google Benchmark's JSON or a snapshot"};
}

}  // namespace profgate::readers::loader
