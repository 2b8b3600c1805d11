#include "fuzz/tool_targets.hpp"

#include <filesystem>

#include "cli/starter/cmake_lists.hpp"
#include "cli/starter/presets.hpp"
#include "counter/profile/x86_code.hpp"
#include "counter/x86_64/instruction.hpp"
#include "fuzz/downstream.hpp"
#include "fuzz/fixtures.hpp"
#include "harness/framework.hpp"
#include "profgate/harness/ctest.hpp"
#include "profgate/util/command.hpp"
#include "profgate/util/output_digest.hpp"
#include "profgate/util/shell_word.hpp"

namespace profgate::fuzz {
namespace {

/// Nothing is run.
void fuzz_command(std::string_view line) {
  promise(!shell_words(std::string(line)).empty(), "a command has a program");
  promise(!without_shell({.words = {"sh", "-c", std::string(line)}}).words.empty(),
          "a command keeps a program");
  const Inputs quoted = shell_words("./program " + shell_word(line));
  promise(quoted.size() == 3 || quoted.back() == line, "a quoted word comes back as it was");
}

/// A program's output, in two pieces.
void fuzz_output(std::string_view bytes) {
  const auto digest_of = [](const Inputs& pieces) {
    OutputDigest digest({"/builds/base"});
    for (const std::string& piece : pieces) {
      digest.add(piece);
    }
    return digest.finish();
  };
  const Inputs pieces = parts_of(bytes, 2);
  promise(digest_of(pieces) == digest_of({pieces[0] + pieces[1]}), "a digest does not depend on the pieces");
}

/// CMakeLists.txt, that of a subfolder, and CMakePresets.json.
void fuzz_cmake(std::string_view bytes) {
  const Inputs files = parts_of(bytes, 3);
  scratch_file("project/CMakeLists.txt", files[0]);
  scratch_file("project/bench/CMakeLists.txt", files[1]);
  scratch_file("project/CMakePresets.json", files[2]);
  static_cast<void>(cli::starter::read_cmake_lists(scratch_path("project"), "build"));
  static_cast<void>(cli::starter::choose_preset(scratch_path("project")));
}

/// The list of tests that a stand-in for ctest prints. The tests are not run.
void fuzz_ctest(std::string_view json) {
  static const std::string ctest = [] {
    const std::string script = scratch_file("ctest", "#!/bin/sh\nexec cat \"$0.json\"\n");
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    return script;
  }();
  scratch_file("ctest.json", json);
  static_cast<void>(harness::list_tests("ctest", {.words = {ctest}}));
}

harness::Command benchmark_command() {
  return {.label = "bench", .process = {.words = {"./bench"}}, .scratch = scratch_path("")};
}

/// Stands for a benchmark program, which only writes this report.
harness::Runner writer_of(std::string_view report) {
  return [report](const ProcessRequest&) {
    const std::filesystem::path path = harness::report_path(benchmark_command());
    scratch_file(path.filename().native(), report);
    return ProcessResult{};
  };
}

void fuzz_google_report(std::string_view json) {
  const std::vector<harness::Benchmark> benchmarks{{.name = "BM_sort/8"}};
  const std::vector<harness::Order> orders{{0, 1}};
  std::string obstacle = "it is stripped";
  const auto timings = harness::google_benchmark_framework().run(
      {benchmark_command(), benchmarks, orders, false, writer_of(json), obstacle});
  promise(timings.size() == 1, "each order has its timing");
}

void fuzz_catch2_report(std::string_view xml) {
  static_cast<void>(harness::catch2_framework().list(benchmark_command(), writer_of(xml)));
}

void fuzz_x86(std::string_view code) {
  constexpr std::uint64_t address = 0x401000;
  static_cast<void>(counter::code_fingerprint(code));
  static_cast<void>(counter::addresses_loaded(code, address));
#ifdef __x86_64__
  const std::vector<std::uint8_t> bytes(code.begin(), code.end());
  for (std::span rest(bytes); !rest.empty();) {
    const counter::Instruction instruction = counter::decode(rest, address, true);
    promise(instruction.length > 0 && instruction.length <= rest.size() &&
                instruction.size <= instruction.bytes.size(),
            "an instruction lies within its bytes");
    static_cast<void>(counter::describe_instruction(rest));
    rest = rest.subspan(instruction.length);
  }
#endif
}

}  // namespace

std::vector<Target> tool_targets() {
  return {{"command", fuzz_command},
          {"output", fuzz_output},
          {"cmake", fuzz_cmake},
          {"ctest", fuzz_ctest},
          {"google-report", fuzz_google_report},
          {"catch2-report", fuzz_catch2_report},
          {"x86", fuzz_x86}};
}

}  // namespace profgate::fuzz
