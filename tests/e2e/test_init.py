"""`profgate init`: the starter rules and workflow."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from made_up import write
from recording import script
from support import ROOT, profgate

RULES = Path(".profgate.yml")
WORKFLOW = Path(".github/workflows/profgate.yml")
BUILD_SYSTEMS = [
    ("CMakeLists.txt", "cmake"),
    ("meson.build", "meson"),
    ("Makefile", "make"),
    ("a.cpp", "g++"),
]


BENCHMARK = """#include <benchmark/benchmark.h>
static void BM_a(benchmark::State& state) { for (auto _ : state) {} }
BENCHMARK(BM_a);
"""
PRESETS = [
    {"name": "base", "hidden": True, "binaryDir": "${sourceDir}/out/${presetName}"},
    {"name": "debug", "inherits": "base", "cacheVariables": {"CMAKE_BUILD_TYPE": "Debug"}},
    {
        "name": "optimised",
        "hidden": True,
        "inherits": "base",
        "cacheVariables": {"CMAKE_BUILD_TYPE": "Release"},
    },
    {"name": "checked", "inherits": "optimised", "cacheVariables": {"CMAKE_CXX_FLAGS": "-fsanitize=address"}},
    {
        "name": "win",
        "inherits": "optimised",
        "condition": {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"},
    },
    {"name": "ship", "inherits": "optimised", "cacheVariables": {"CMAKE_CXX_FLAGS": "-fno-plt"}},
]


def steps(action=""):
    every = yaml.safe_load(WORKFLOW.read_text())["jobs"]["profgate"]["steps"]
    return [step for step in every if step.get("uses", "").startswith(action)]


def action_inputs():
    (gate,) = steps("profgate/")
    return gate["with"]


def run_step(command):
    return subprocess.run(["bash", "-ec", command], check=True, capture_output=True, text=True).stdout


def test_the_starter_rules_are_valid_and_show_the_real_defaults():
    profgate("init")
    assert "0 rules" in profgate("rules", "check").stdout
    uncommented = re.sub(r"^# (?=\w+:| )", "", RULES.read_text(), flags=re.MULTILINE)
    RULES.write_text(uncommented)
    assert "2 rules" in profgate("rules", "check").stdout
    shown, default = yaml.safe_load(uncommented), yaml.safe_load((ROOT / "rules/default.yml").read_text())
    for key in ("hot", "total", "total_time", "elapsed_time", "peak_memory", "functions"):
        assert shown[key] == default[key]


@pytest.mark.parametrize(("marker", "tool"), BUILD_SYSTEMS)
def test_the_build_is_guessed(marker, tool):
    Path(marker).touch()
    profgate("init")
    assert action_inputs().keys() == {"build", "run"}
    assert tool in action_inputs()["build"].splitlines()[-1].split()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
@pytest.mark.parametrize("marker", [marker for marker, _ in BUILD_SYSTEMS])
def test_the_workflow_passes_actionlint(marker):
    Path(marker).touch()
    profgate("init")
    subprocess.run(["actionlint", WORKFLOW], check=True)


@pytest.mark.parametrize(
    ("marker", "text"),
    [
        ("CMakeLists.txt", "project(a C)\nadd_executable(a a.c)\nenable_testing()\nadd_test(a a)\n"),
        ("Makefile", "CFLAGS = -O3\na: a.c\ncheck: a\n\t./a\n"),
        ("Makefile", "CFLAGS ?= -O3\na: a.c\ncheck: a\n\t./a\n"),
    ],
)
def test_the_guessed_commands_add_debug_information_and_keep_the_projects_flags(marker, text):
    Path(marker).write_text(text)
    Path("a.c").write_text("int main(void) { return 0; }\n")
    profgate("init")
    for step in ("build", "run"):
        subprocess.run(["bash", "-ec", action_inputs()[step]], check=True, capture_output=True)
    (program,) = Path().rglob("a")
    assert re.search(rb"GNU C[^\0]* -g [^\0]*-O3", program.read_bytes())


def test_the_workflow_serves_merge_queues_and_forks():
    profgate("init")
    assert yaml.safe_load(WORKFLOW.read_text())[True] == [
        "pull_request",
        "merge_group",
    ]  # YAML 1.1 reads `on` so.
    (upload,) = steps("actions/upload-artifact")
    assert upload["with"] == {"name": "profgate-reports", "path": "${{ steps.profgate.outputs.reports }}"}
    assert steps("profgate/")[0]["id"] == "profgate"


@pytest.mark.slow
def test_a_preset_and_a_benchmark_behind_an_option_need_no_editing():
    options = ['option(APP_BUILD_BENCHMARKS "Build them (slowly)" OFF)', "option(APP_BENCH_WITH_GPU gpu OFF)"]
    nested = ["if(APP_BUILD_BENCHMARKS)", "add_subdirectory(perf)", "endif()"]
    write("CMakeLists.txt", ["cmake_minimum_required(VERSION 3.21)", "project(app CXX)", *options, *nested])
    target = [
        "set(name speed)",
        "add_executable(${name} a.cpp)",
        "set_target_properties(speed PROPERTIES OUTPUT_NAME fast)",
    ]
    write(
        "perf/CMakeLists.txt",
        ["find_package(benchmark)", *target, "target_link_libraries(speed benchmark::benchmark_main)"],
    )
    Path("perf/a.cpp").write_text(BENCHMARK)
    Path("CMakePresets.json").write_text(json.dumps({"version": 3, "configurePresets": PRESETS}))
    assert "It measures speed, with the preset 'ship'." in profgate("init").stdout
    assert not Path("out").exists()
    assert "libbenchmark-dev" in steps()[1]["run"]
    assert action_inputs()["run"] == "out/ship/perf/fast"
    assert "GPU" not in action_inputs()["build"]
    run_step(action_inputs()["build"])
    assert run_step(action_inputs()["run"] + " --benchmark_list_tests") == "BM_a\n"
    assert re.search(rb"GNU C[^\0]* -g [^\0]*-O3[^\0]*-fno-plt", Path("out/ship/perf/fast").read_bytes())


def test_without_a_configuration_each_written_target_gets_a_step():
    targets = ["add_executable(one a.cpp)", "# add_executable(old a.cpp)", "add_executable(app b.cpp)"]
    linked = ["ADD_EXECUTABLE(two b.cpp)", "target_link_libraries(two PRIVATE benchmark::benchmark)"]
    linked += ['add_executable(three "")', "target_link_libraries(three benchmark)"]
    write("CMakeLists.txt", ["project(app NONE)", 'message(FATAL_ERROR "no zlib")', *targets, *linked])
    Path("a.cpp").write_text(BENCHMARK)
    Path(".gitmodules").touch()
    done = profgate("init")
    assert "could not configure" in done.stdout
    assert "CMakeLists.txt:2" in done.stderr and "no zlib" in done.stderr
    gates = [(step["with"]["name"], step["with"]["run"]) for step in steps("profgate/")]
    assert gates == [("one", "build/one"), ("two", "build/two"), ("three", "build/three")]
    assert len({step["with"]["name"] for step in steps("actions/upload-artifact")}) == 3
    assert steps("actions/checkout")[0]["with"]["submodules"] == "recursive"
    if shutil.which("actionlint"):
        subprocess.run(["actionlint", WORKFLOW], check=True)


def test_it_says_so_if_there_is_no_cmake():
    Path("CMakeLists.txt").touch()
    assert "cmake could not be started" in profgate("init", env={"PATH": "/nowhere"}).stderr


def test_an_interrupt_ends_cmake_and_removes_its_folder(tmp_path):
    Path("CMakeLists.txt").touch()
    Path("tmp").mkdir()
    script("cmake", "echo $$ >started; kill -TERM $PPID; exec /bin/sleep 60")
    profgate("init", env={"PATH": str(tmp_path), "TMPDIR": str(tmp_path / "tmp")}, status=2)
    assert not Path("/proc", Path("started").read_text().strip()).exists()
    assert not list(Path("tmp").iterdir()) and not WORKFLOW.exists()


def test_it_writes_at_the_git_root_and_overwrites_nothing():
    Path(".git").mkdir()
    Path("sub").mkdir()
    RULES.write_text("mine")
    assert "Kept ../.profgate.yml" in profgate("init", cwd="sub").stdout
    assert RULES.read_text() == "mine"
    WORKFLOW.write_text("mine too")
    profgate("init")
    assert WORKFLOW.read_text() == "mine too"
    assert not list(Path("sub").iterdir())
