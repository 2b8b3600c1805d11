#include "fuzz/profile_targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "fuzz/downstream.hpp"
#include "fuzz/fixtures.hpp"
#include "profgate/readers/dump.hpp"
#include "profgate/snapshot/snapshot.hpp"
#include "profgate/symbols/build_units.hpp"
#include "profgate/symbols/source_lines.hpp"
#include "profgate/symbols/source_map.hpp"
#include "profgate/symbols/unwind_ranges.hpp"
#include "profgate/util/hash.hpp"
#include "readers/loader/forms.hpp"

namespace profgate::fuzz {
namespace {

using readers::loader::KnownFormat;
using readers::loader::recognise;

constexpr auto gmon_executable = "data/gmon/three-runs/app";

/// Up to four files. Each two share a folder and a name, as a .gcno and its .gcda do.
Evidence read_files(const KnownFormat& known, std::string_view bytes, const std::string& executable) {
  readers::loader::Form form{.known = &known};
  for (std::string& part : parts_of(bytes, 4)) {
    if (const std::size_t index = form.files.size(); recognise(part) == &known) {
      form.files.emplace_back(fmt::format("run{}/unit.gc{}", index / 2, index % 2), std::move(part));
    }
  }
  if (form.files.empty()) {
    throw readers::loader::not_a_profile({"input", std::string(bytes)});
  }
  Evidence evidence;
  evidence.profiles.push_back(
      read_form(form, {.executables = {executable}, .one_run = bytes.size() % 3 == 0}));
  return evidence;
}

Inputs gcov_seeds() {
  Inputs seeds;
  for (const std::string& data : paths_under("data/gcov/versions", ".gcda")) {
    const auto notes = std::filesystem::path(data).replace_extension(".gcno");
    seeds.push_back(joined({content_of(notes), content_of(data)}));
  }
  seeds.push_back(joined({seeds.front(), seeds.front()}));
  return seeds;
}

Inputs seeds_of(const KnownFormat& known) {
  if (known.format == &readers::gcov_format) {
    return gcov_seeds();
  }
  Inputs seeds = fixtures_where([&](std::string_view content) { return recognise(content) == &known; });
  seeds.push_back(joined({seeds.at(0), seeds.at(1 % seeds.size())}));
  return seeds;
}

/// The first seed that the judge accepts.
Evidence find_good_profile(const KnownFormat& known) {
  std::string refusal;
  for (const std::string& seed : seeds_of(known)) {
    try {
      Evidence evidence = read_files(known, seed, gmon_executable);
      static_cast<void>(judge_pair(evidence, evidence, default_policy()));
      return evidence;
    } catch (const Error& error) {
      refusal = error.what();
    }
  }
  throw Fault("no seed can be judged: " + refusal);
}

const Evidence& good_profile(const KnownFormat& known) {
  static std::map<const KnownFormat*, Evidence> found;
  if (!found.contains(&known)) {
    found[&known] = find_good_profile(known);
  }
  return found[&known];
}

void fuzz_format(const KnownFormat& known, std::string_view bytes, const std::string& executable) {
  check_evidence(read_files(known, bytes, executable), good_profile(known), stable_hash(bytes));
}

const KnownFormat* format_named(std::string_view name) {
  const auto formats = readers::loader::known_formats();
  const auto found =
      std::ranges::find(formats, name, [](const KnownFormat& known) { return known.format->name; });
  return found == formats.end() ? nullptr : &*found;
}

/// As the counter asks for them: the inlined frames at the first bytes of each function.
void look_up_frames(const Executable& executable) {
  constexpr std::uint64_t most_bytes = 64;
  std::set<std::uint64_t> addresses;
  for (const CodeSymbol& function : executable.functions.all()) {
    for (std::uint64_t address = function.address;
         address < std::min(function.end, function.address + most_bytes); ++address) {
      addresses.insert(address);
    }
  }
  SourceMap sources;
  sources.look_up(executable, std::vector(addresses.begin(), addresses.end()));
  for (const std::uint64_t address : addresses) {
    for (FrameId id = sources.place(address).frame; id != no_frame; id = sources.frame(id).parent) {
      promise(!sources.is_inlined(id) || sources.frame(id).parent < id,
              "a frame is inlined into an earlier one");
      static_cast<void>(sources.strings().text(sources.function(id).symbol));
    }
  }
}

/// An executable, then its gmon.out.
void fuzz_executable(std::string_view bytes) {
  const Inputs parts = parts_of(bytes, 2);
  const std::string path = scratch_file("program", parts[0]);
  const Executable executable = read_executable(path);
  std::vector<LineQuery> queries;
  for (const CodeSymbol& function : executable.functions.all()) {
    promise(queries.empty() || queries.back().address <= function.address, "functions are in address order");
    queries.push_back({.address = function.address, .is_entry = true});
  }
  find_source_lines(executable, queries, [&](std::size_t index, std::string_view, std::uint32_t line) {
    promise(index < queries.size() && line > 0, "a source line answers a query");
  });
  look_up_frames(executable);
  static_cast<void>(unwind_ranges(executable));
  static_cast<void>(find_build_units(executable));
  fuzz_format(*format_named("gmon"), parts[1], path);
}

Inputs executable_seeds(std::initializer_list<std::string_view> programs) {
  Inputs seeds;
  for (const std::string_view program : programs) {
    auto path = std::filesystem::path("data/gmon") / program;
    seeds.push_back(joined({content_of(path), content_of(path.replace_filename("gmon.out"))}));
  }
  return seeds;
}

void fuzz_dump(std::string_view bytes) {
  const DumpOptions options{
      .contents = true, .positions = true, .working_sets = true, .read = {.executables = {gmon_executable}}};
  std::string out;
  dump_records({"gmon.out", std::string(bytes)}, options, out);
}

Inputs dump_seeds() {
  return fixtures_where([](std::string_view content) {
    const KnownFormat* known = content.size() < 4096 ? recognise(content) : nullptr;
    return known != nullptr &&
           (known->format == &readers::gcov_format || known->format == &readers::gmon_format ||
            known->format == &readers::monout_format);
  });
}

void fuzz_not_a_profile(std::string_view bytes) {
  const Error refusal = readers::loader::not_a_profile({"input", std::string(bytes)});
  promise(!std::string_view(refusal.cure()).empty(), "a refusal says what to do");
}

void fuzz_snapshot(std::string_view bytes) {
  const Evidence evidence = decode_snapshot({"input.snapshot", std::string(bytes)});
  const KnownFormat* known = evidence.profiles.empty() ? nullptr : format_named(evidence.profiles[0].format);
  check_evidence(evidence, known ? good_profile(*known) : evidence, stable_hash(bytes));
}

Inputs snapshot_seeds() {
  Inputs seeds = fixtures_where(is_snapshot);
  for (const KnownFormat& known : readers::loader::known_formats()) {
    seeds.push_back(encode_snapshot(good_profile(known)));
  }
  return seeds;
}

}  // namespace

std::vector<Target> profile_targets() {
  std::vector<Target> all = {
      {"elf", fuzz_executable,
       [] { return executable_seeds({"armhf-thumb/app", "bsd44-32/app", "clones/app", "cxx-clang/app"}); }},
      {"pe", fuzz_executable, [] { return executable_seeds({"mingw64/app.exe"}); }},
      {"dump", fuzz_dump, dump_seeds},
      {"not-a-profile", fuzz_not_a_profile},
      {"snapshot", fuzz_snapshot, snapshot_seeds},
  };
  for (const KnownFormat& known : readers::loader::known_formats()) {
    all.push_back({known.format->name,
                   [&known](std::string_view bytes) { fuzz_format(known, bytes, gmon_executable); },
                   [&known] { return seeds_of(known); }});
  }
  return all;
}

}  // namespace profgate::fuzz
