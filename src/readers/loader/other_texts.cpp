// Text that no reader takes, known by a telling line.
#include <fmt/core.h>
#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>
#include <span>

#include "profgate/util/line_cursor.hpp"
#include "profgate/util/text.hpp"
#include "readers/loader/other_files.hpp"

namespace profgate::readers::loader {
namespace {

struct TellingLine {
  std::string_view pattern;
  std::string_view cause;  ///< Completes "FILE:LINE: ...".
  std::string_view cure;
};

constexpr std::string_view cure_by_script = "give the samples instead: `perf script > perf.txt`";
constexpr std::string_view cure_by_proto =
    "write a pprof file: `pprof -proto PROGRAM PROFILE > profile.pb.gz`";
constexpr std::string_view cure_by_folding =
    "convert it to folded stacks ('main;work 12'), as FlameGraph's stackcollapse scripts and inferno do";
constexpr std::string_view cure_by_gcda =
    "give the folder with the .gcno and .gcda files, or an LCOV tracefile";
constexpr std::string_view cure_by_lcov = "write LCOV instead: `llvm-cov export -format=lcov`";
constexpr std::string_view cure_by_raw_file = "give the file that the profiler itself wrote, unchanged";
constexpr std::string_view cure_by_gprof = "write it again, whole, with `LC_ALL=C gprof PROGRAM gmon.out`";
constexpr std::string_view cure_by_weights = "each line should look like 'main;work 12'";

// An earlier entry wins, wherever its line is: a header says more than the rows below it.
constexpr auto profiler_texts = std::to_array<TellingLine>({
    {R"(^(heap profile: +\d+:|--- (heapz|growthz|contentionz?|threadz|mutex)\b|\w+ profile: total \d|heap_v2/\d|--- symbol$))",
     "this is pprof's older text format, which is not read", cure_by_proto},
    {R"(^ *flat +flat% +sum%|^PeriodType: |^Total: [\d.]+ (samples|MB)|^-{11}\+-{20})",
     "this is a report that pprof printed, not a profile", cure_by_proto},
    {R"(^goroutine \d+ \[)", "this is a dump of Go's stacks, not a profile",
     "fetch the profile without `debug=`"},
    {R"(^# (Overhead|Children) |^# Samples: .* of events? |Percent.*Source code & Disassembly)",
     "this is the output of `perf report` or `perf annotate`, not of `perf script`", cure_by_script},
    {R"(Performance counter stats for)", "this is the output of `perf stat`, which names no function",
     "use `perf record -g`, then `perf script > perf.txt`"},
    {R"(^# (captured on|perf version|cmdline) *:|^\[ perf record: |data has no samples|file has no samples|PERF_RECORD_)",
     "this is perf's output, but it holds no samples",
     "record a longer run, and write the file with `perf script > perf.txt`"},
    {R"(^Profile data file '|PROGRAM TOTALS|^Events (recorded|shown): |^-- (Metadata|Function:file summary))",
     "this is a report of callgrind_annotate or cg_annotate, not a profile",
     "give the callgrind.out or cachegrind.out file that it was made from"},
    {R"(^time_unit: |"dhatFileVersion")", "this is a heap profile of Massif or DHAT, which is not read",
     "use `profgate record`, which counts allocations, or `valgrind --tool=callgrind`"},
    {R"(^==\d+== )", "this is Valgrind's log, not its profile",
     "give the callgrind.out.PID file that the run wrote"},
    {R"(CPU Time:(Self|Total))", "this is VTune's report, which only resembles gprof's", cure_by_folding},
    {R"(ncalls +tottime)", "this is a report of Python's cProfile",
     "convert the saved statistics to callgrind's format, as with `pyprof2calltree`"},
    {R"(^Analysis of sampling |^JAVA PROFILE |^@ \S+ \[\d+ samples\]|Time and Allocation Profiling Report|\tSymbol Names?$|^(Level,Function Name|Function Stack),)",
     "this is the report of a profiler that is not read", cure_by_folding},
    {R"(^CPU +ID +FUNCTION:NAME|^ +\S+`\S+$|^Attaching \d+ probes?|^@\w*\[)",
     "these are stacks from DTrace or bpftrace, with a frame on each line", cure_by_folding},
    {R"(^(Lines|Branches) executed:|^ *[\w.]+ +\|.*\|.*Rate|GCC Code Coverage Report)",
     "this is a summary of coverage, which has no counts", cure_by_gcda},
    {R"(<coverage |"gcovr/|"source_files")", "this is a coverage report in a format that is not read",
     cure_by_gcda},
    {R"(^ +\d+\| +[\d.kMG]*\||llvm\.coverage\.json\.export)", "this is llvm-cov's own report", cure_by_lcov},
    {R"(^(\t\t| +######    )#include|^ +######    \S)", "this is the report of a gcov older than GCC 3.3",
     "write it with a newer gcov"},
    {R"("\$schema".*speedscope|"callFrame"|"traceEvents"|"ph" *:|"stackTable"|"raw_timestamp_deltas")",
     "this is a profile in JSON for speedscope or a browser, which is not read",
     "have the profiler write folded stacks, pprof or perf script instead"},
    {R"(<svg.*onload="init|Flame graph stack visualization)", "this is a picture of a flame graph",
     "give the folded stacks that it was drawn from"},
    {R"(\d+[.,]\d+\s+\d+[.,]\d\d\s+\d+[.,]\d\d\s+(\d+\s+\d+[.,]\d\d\s+\d+[.,]\d\d\s+)?[^\d\s]|^\[\d+\]\s+\d+[.,]\d\s+\d+[.,]\d\d\s)",
     "this looks like a row of gprof's report, but the header above it is missing or not in English",
     cure_by_gprof},
    {R"(^gprof: |^gmon\.out: )", "this is an error from gprof, not its report", cure_by_gprof},
    {R"((^|\s)(-|#####|\d+\*?): +\d+:)",
     "this looks like gcov's report, but the file does not start with its '-: 0:Source:' line",
     "write it again with `gcov -b`, without colours, and give the whole file"},
    {R"((^|\s)(SF:\S|DA:\d+,\d|FNDA:\d+,))",
     "this looks like LCOV, but the file does not start with 'TN:' or 'SF:'", cure_by_raw_file},
    {R"(^TN:)", "this LCOV tracefile has no records",
     "capture it again, after the program has run and exited"},
    {R"((^|\s)(c?fn=\S|events: +\w)|^(cmd|positions): )",
     "this looks like callgrind's format, but the file lacks 'events:' at its top or 'fn=' below",
     cure_by_raw_file},
    {R"(\d+\.\d{6,9}: +(\d+ +)?\S+:|^\s*[0-9a-f]+ \S.* \((/.*|\[.*\])\)$)",
     "this looks like `perf script`, but its samples cannot be told apart",
     "write it again with `perf script > perf.txt`, without `-F`"},
    {R"(^[\d.]+%? +[^\s;]+(;[^\s;]+)+$)", "this stack has its weight first, as from `perf report -g folded`",
     cure_by_script},
    {R"(^[^\s;]+(;[^\s;]+)+(\s+\S*[^\d\s.]\S*)?$)",
     "this looks like a folded stack, but does not end in a weight", cure_by_weights},
    {R"(^[^\s;]+(;[^\s;]+)+\s+[\d.]+$)", "this is a folded stack, but too many of the other lines are not",
     cure_by_weights},
});

constexpr auto documents = std::to_array<TellingLine>({
    {R"((?i)^\s*<(!doctype html|html))", "this is a web page, not a profile",
     "if it was downloaded, check the address and the access token"},
    {R"(^\s*"verdict": )", "this is a saved result, not a profile", "render it with `profgate report`"},
    {R"(^(\[\s*)?\{\s*("|$)|^<\?xml )", "this is JSON or XML, but not in a form that is read",
     "give the output of `gcov --json-format` or Google Benchmark; other profilers can write folded stacks "
     "or pprof"},
});

std::optional<Error> explain_by(std::span<const TellingLine> table, const Input& file) {
  RE2::Set patterns(RE2::Options(RE2::Latin1), RE2::UNANCHORED);
  for (const TellingLine& entry : table) {
    patterns.Add({entry.pattern.data(), entry.pattern.size()}, nullptr);
  }
  patterns.Compile();
  std::optional<Error> reason;
  auto best = static_cast<int>(table.size());
  std::vector<int> matches;
  LineCursor lines(file.content().substr(0, std::size_t{1} << 17U), file.name());
  for (std::string_view line; lines.next(line);) {
    if (patterns.Match({line.data(), line.size()}, &matches) && std::ranges::min(matches) < best) {
      best = std::ranges::min(matches);
      const TellingLine& entry = table[static_cast<std::size_t>(best)];
      reason.emplace(lines.position(), fmt::format("{}: {}", entry.cause, excerpt(trim(line))), entry.cure);
    }
  }
  return reason;
}

}  // namespace

std::optional<Error> explain_profiler_text(const Input& file) { return explain_by(profiler_texts, file); }

std::optional<Error> explain_document(const Input& file) { return explain_by(documents, file); }

}  // namespace profgate::readers::loader
