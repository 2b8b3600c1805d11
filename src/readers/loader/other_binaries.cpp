// Binary files that no reader takes, by their magic numbers.
#include <algorithm>
#include <array>

#include "readers/loader/other_files.hpp"

namespace profgate::readers::loader {
namespace {

using namespace std::string_view_literals;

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
    ForeignBinary{"PERFILE2", perf_what, perf_cure, true},
    ForeignBinary{"PERFFILE", perf_what, perf_cure, true},
    ForeignBinary{"2ELIFREP", perf_what, perf_cure, true},
    // The words 0, 3 and 0 (or 1 for Java), in both widths and byte orders.
    ForeignBinary{"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv, gperftools_what, gperftools_cure,
                  true},
    ForeignBinary{"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0"sv, gperftools_what, gperftools_cure,
                  true},
    ForeignBinary{"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0"sv, gperftools_what, gperftools_cure,
                  true},
    ForeignBinary{"\0\0\0\0\3\0\0\0\0\0\0\0"sv, gperftools_what, gperftools_cure, true},
    ForeignBinary{"\0\0\0\0\3\0\0\0\1\0\0\0"sv, gperftools_what, gperftools_cure, true},
    ForeignBinary{"\0\0\0\0\0\0\0\3\0\0\0\0"sv, gperftools_what, gperftools_cure, true},
    ForeignBinary{"FLR\0"sv, "a Java Flight Recorder file",
                  "convert it to folded stacks, as with async-profiler's `jfrconv -o collapsed`", true},
    ForeignBinary{"\x81rforpl\xff", llvm_what, llvm_cure},
    ForeignBinary{"\xfflprofi\x81", llvm_what, llvm_cure},
    ForeignBinary{"\177ELF", program_what, program_cure},
    ForeignBinary{"MZ\x90", program_what, program_cure},
    ForeignBinary{"\xcf\xfa\xed\xfe", program_what, program_cure},
    ForeignBinary{"!<arch>\n", program_what, program_cure},
    ForeignBinary{"PK\3\4", "a zip archive", unpack_cure},
    ForeignBinary{"\3757zXZ", "packed with xz", unpack_cure},
    ForeignBinary{"\x28\xb5\x2f\xfd", "packed with zstd", unpack_cure},
    ForeignBinary{"7z\xbc\xaf", "a 7-Zip archive", unpack_cure},
    ForeignBinary{"\x04\x22\x4d\x18", "packed with LZ4", unpack_cure},
    ForeignBinary{"\x1f\x8b\x08", "packed with gzip twice, so what it holds is not a profile yet",
                  "unpack it once with `gunzip`"},
    ForeignBinary{"BZh91AY", "packed with bzip2", unpack_cure},
    ForeignBinary{"version https://git-lfs", "a Git LFS pointer", "fetch the file with `git lfs pull`"},
};
constexpr ForeignBinary tar_archive{"ustar", "a tar archive", "unpack it, and name the folder"};

}  // namespace

const ForeignBinary* find_foreign_binary(std::string_view content) {
  constexpr std::size_t tar_magic_offset = 257;
  if (content.substr(std::min(content.size(), tar_magic_offset)).starts_with(tar_archive.magic) &&
      content[tar_magic_offset - 1] == '\0') {
    return &tar_archive;
  }
  const auto* found = std::ranges::find_if(
      foreign_files, [&](const ForeignBinary& kind) { return content.starts_with(kind.magic); });
  return found == foreign_files.end() ? nullptr : found;
}

}  // namespace profgate::readers::loader
