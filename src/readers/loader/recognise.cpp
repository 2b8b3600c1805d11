#include "readers/loader/recognise.hpp"

#include <fmt/core.h>
#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <array>

#include "profgate/snapshot/snapshot.hpp"
#include "profgate/util/text.hpp"

namespace profgate::readers::loader {
namespace {

using namespace std::string_view_literals;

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

/// A file that people mistake for a profile that can be read.
struct Foreign {
  std::string_view magic;
  std::string_view what;
  std::string_view cure;
  bool is_profile = false;
};

constexpr auto perf_what = "perf's binary recording"sv;
constexpr auto perf_cure =
    "convert it with `perf script -i perf.data > perf.txt`, on the machine that recorded it"sv;
constexpr auto gperftools_what = "a gperftools CPU profile, which holds no names"sv;
constexpr auto gperftools_cure = "convert it with `pprof -proto PROGRAM FILE > profile.pb.gz`"sv;
constexpr auto llvm_what = "LLVM's instrumentation data"sv;
constexpr auto llvm_cure =
    "convert it with `llvm-cov export -format=lcov`, or build with --coverage instead"sv;
constexpr auto program_what = "a program or an object file, not a profile"sv;
constexpr auto program_cure =
    "name the profile that running it wrote; the executable of a gmon.out is found beside it, or given with --exe"sv;
constexpr auto unpack_cure = "unpack it first; only gzip is read directly"sv;

constexpr std::array foreign_files{
    Foreign{"PERFILE2", perf_what, perf_cure, true},
    Foreign{"2ELIFREP", perf_what, perf_cure, true},
    Foreign{"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv, gperftools_what, gperftools_cure, true},
    Foreign{"\0\0\0\0\3\0\0\0\0\0\0\0"sv, gperftools_what, gperftools_cure, true},
    Foreign{"\x81rforpl\xff", llvm_what, llvm_cure},
    Foreign{"\xfflprofi\x81", llvm_what, llvm_cure},
    Foreign{"\177ELF", program_what, program_cure},
    Foreign{"MZ\x90", program_what, program_cure},
    Foreign{"\xcf\xfa\xed\xfe", program_what, program_cure},
    Foreign{"!<arch>\n", program_what, program_cure},
    Foreign{"PK\3\4", "a zip archive", unpack_cure},
    Foreign{"\3757zXZ", "packed with xz", unpack_cure},
    Foreign{"\x28\xb5\x2f\xfd", "packed with zstd", unpack_cure},
    Foreign{"BZh91AY", "packed with bzip2", unpack_cure},
    Foreign{"version https://git-lfs", "a Git LFS pointer", "fetch the file with `git lfs pull`"},
};
constexpr Foreign tar_archive{"ustar", "a tar archive", "unpack it, and name the folder"};

const Foreign* find_foreign(std::string_view content) {
  constexpr std::size_t tar_magic_offset = 257;
  if (content.substr(std::min(content.size(), tar_magic_offset)).starts_with(tar_archive.magic) &&
      content[tar_magic_offset - 1] == '\0') {
    return &tar_archive;
  }
  const auto* found = std::ranges::find_if(
      foreign_files, [&](const Foreign& kind) { return content.starts_with(kind.magic); });
  return found == foreign_files.end() ? nullptr : found;
}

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

}  // namespace

std::span<const KnownFormat> known_formats() { return format_table; }

const KnownFormat* recognise(std::string_view content) {
  if (content.empty() || find_foreign(content)) {
    return nullptr;
  }
  const auto* found = std::ranges::find_if(
      format_table, [&](const KnownFormat& known) { return known.format->sniff(content); });
  return found == format_table.end() ? nullptr : found;
}

bool starts_like_profile(std::string_view start) {
  return is_snapshot(start) || recognise(start) != nullptr || starts_like_pprof(start);
}

bool needs_converting(std::string_view content) {
  const Foreign* kind = find_foreign(content);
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

Error not_a_profile(const Input& file) {
  const InputPosition where{.file = file.name()};
  const auto content = file.content();
  if (const Foreign* kind = find_foreign(content)) {
    return {where, fmt::format("is {}", kind->what), kind->cure};
  }
  if (trim(content).empty()) {
    return {
        where, "is empty",
        "check that the profiled program exited normally, and that the step that writes this file succeeded"};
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
          "perf script, folded stacks, pprof, mon.out or a snapshot"};
}

}  // namespace profgate::readers::loader
