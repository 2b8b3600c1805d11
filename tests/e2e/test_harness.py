"""run and record on Google Benchmark, Catch2, marked regions and ctest."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from recording import SOURCE, build, script
from support import DATA, ROOT, as_json, profgate, refusal

pytestmark = pytest.mark.measuring

SOURCES = DATA / "harness"
COUNTS_ONLY = "version: 1\ntotal_time: none\nelapsed_time: none\npeak_memory: none\n"


def compiled(factory, *command):
    program = factory.mktemp("harness") / "bench"
    subprocess.run([*command, "-o", program], check=True)
    return program


@pytest.fixture(scope="module")
def google(tmp_path_factory):
    return compiled(tmp_path_factory, "g++", "-O2", "-g", SOURCES / "google.cpp", "-lbenchmark", "-pthread")


@pytest.fixture(scope="module")
def regions(tmp_path_factory):
    strict = ["-std=c89", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    return compiled(tmp_path_factory, "gcc", "-O2", "-g", *strict, f"-I{ROOT}/include", SOURCES / "regions.c")


def sides(program, change, *arguments, base=""):
    line = shlex.join([str(program), *arguments])
    return ["run", "--base", f"{base} {line}", "--new", f"{change} {line}"]


def by_counts(*arguments, **options):
    """Time is left out, since it varies on a busy machine."""
    Path("counts.yml").write_text(COUNTS_ONLY)
    return as_json(*arguments, "--rules", "counts.yml", **options)


def only(pattern):
    return f"--benchmark_filter={pattern}"


def figures(result, *events):
    """Each workload's total on both sides."""
    return {
        workload["name"]: (total["base"], total["new"])
        for workload in result["workloads"]
        for total in workload["totals"]
        if total["event"] in (events or ("instructions", "Ir"))
    }


def failing(result):
    return {workload["name"] for workload in result["workloads"] if workload["verdict"] == "fail"}


def test_only_the_timed_part_counts_and_for_one_iteration(google):
    counts = figures(by_counts(*sides(google, "UNTIMED=3000", only("-Waiting|Manual|Rare"))))
    assert set(counts) == {
        "Plain/1",
        "Plain/2",
        "Pausing<int, char*>",
        "Table/Lookup",
        "Threads/threads:2",
        "Fixed/iterations:7",
        "Repeated/min_time:100.000/repeats:3",
    }
    for name, (base, new) in counts.items():
        assert base == new, name
        # churn() takes three instructions for each step.
        assert base == pytest.approx(6000 if name == "Plain/2" else 3000, abs=30), name


@pytest.mark.parametrize("tool", ["count", pytest.param("callgrind", marks=pytest.mark.slow)])
def test_a_small_rise_fails_its_benchmark_and_names_the_function(google, tool):
    result = by_counts(*sides(google, "WORK=1025", only("Pausing|Rare")), "--tool", tool, status=1)
    assert failing(result) == {"Pausing<int, char*>"}
    finding = result["findings"][0]
    assert (finding["function"], Path(finding["file"]).name) == ("churn", "google.cpp")
    assert finding["new"] - finding["base"] == 75


def test_a_faster_benchmark_passes(google):
    base, new = figures(as_json(*sides(google, "WORK=333", only("Plain/1"))))["Plain/1"]
    assert new / base == pytest.approx(1 / 3, rel=0.02)


def test_a_cost_that_comes_once_in_256_iterations_is_seen(google):
    assert failing(by_counts(*sides(google, "RARE=2", only("Rare")), status=1)) == {"Rare"}


@pytest.mark.slow
def test_waiting_fails_by_elapsed_time(google):
    result = as_json(*sides(google, "NAP=10000", only("Waiting")), status=1)
    assert "elapsed_time" in {
        finding["rule"] for finding in result["findings"] if finding["status"] == "fail"
    }


def test_manual_time_is_judged_in_place_of_the_loop(google):
    same = as_json(*sides(google, "UNTIMED=3000", only("Manual")))
    assert figures(same, "elapsed_time")["Manual/manual_time"] == pytest.approx((0.25, 0.25))
    assert failing(as_json(*sides(google, "MANUAL=2", only("Manual")), status=1)) == {"Manual/manual_time"}


def test_new_and_removed_benchmarks_fail_nothing(google):
    added = by_counts(*sides(google, "ADDED=1", only("Added|Fixed")))
    assert [workload["name"] for workload in added["new_workloads"]] == ["Added"]
    removed = by_counts(*sides(google, "", only("Added|Fixed"), base="ADDED=1"))
    assert [workload["name"] for workload in removed["removed_workloads"]] == ["Added"]


@pytest.mark.parametrize(
    ("fault", "cause"), [(1, "error in the benchmark `Added`: no input"), (2, "signal 6")]
)
def test_a_broken_benchmark_is_an_error(google, fault, cause):
    message = refusal(*sides(google, f"ADDED=1 BROKEN={fault}", only("Added|Fixed")))
    assert cause in message
    assert "`Added`" in message


def test_what_cannot_be_judged_per_iteration_is_refused(google):
    assert "selects no benchmark" in refusal(*sides(google, "", only("Nothing")))
    assert "cannot tell their timed parts" in refusal(*sides(google, ""), "--tool", "gcov")
    hidden = script("hidden", f"{google} --benchmark_filter=Plain/1 --benchmark_min_time=0.1")
    assert "no script or pipe" in refusal(*sides(hidden, ""))


def test_a_stripped_program_is_timed_and_says_so(google):
    subprocess.run(["strip", google, "-o", "stripped"], check=True)
    result = as_json(*sides("./stripped", "WORK=10000", only("Table")), status=1)
    assert not figures(result)
    assert any("only timed" in warning and "stripped" in warning for warning in result["warnings"])


def test_recordings_compare_and_shards_cover_the_suite(google):
    command = ["--runs", 1, "--", "nice", google, only("Plain|Table")]
    profgate("record", "-o", "base", *command)
    profgate("record", "-o", "new", *command, env={"WORK": "1100"})
    assert failing(by_counts("compare", "base", "new", status=1)) == {"Plain/1", "Plain/2", "Table/Lookup"}
    shards = [by_counts(*sides(google, "", only("Plain|Table")), "--shard", f"{k}/2") for k in (1, 2)]
    assert sorted(name for shard in shards for name in figures(shard)) == [
        "Plain/1",
        "Plain/2",
        "Table/Lookup",
    ]


@pytest.mark.slow
def test_catch2(tmp_path_factory):
    program = compiled(tmp_path_factory, "g++", "-g1", SOURCES / "catch2.cpp")
    result = by_counts(
        *sides(program, "WORK=1050 UNTIMED=3000", "[speed]", "--benchmark-samples", "50"), status=1
    )
    assert set(figures(result)) == {"Parsing/small", "with set-up", "Printing/small"}
    assert failing(result) == {"Parsing/small", "with set-up"}
    assert result["findings"][0]["function"] == "churn"
    assert len({round(new - base) for base, new in figures(result).values()} - {0}) == 1
    assert "in the test case `Correctness`" in refusal(*sides(program, "BROKEN=1"))
    assert "ran no test case" in refusal(*sides(program, "", "[nothing]"))


def test_regions_nest_and_are_judged_per_iteration(regions):
    assert subprocess.run([regions], capture_output=True, check=True).stdout == b"done\n"
    result = by_counts(*sides(regions, "INNER=110000 UNTIMED=500000 MILLISECONDS=30"), status=1)
    assert failing(result) == {"outer", "inner"}
    counts = figures(result)
    assert counts["outer"] == pytest.approx((400_000, 420_000), abs=100)
    assert counts["inner"] == pytest.approx((100_000, 110_000), abs=100)
    assert counts["for a time"] == pytest.approx((20_000, 20_000), rel=0.02)


def test_a_region_that_never_ends_is_an_error(regions):
    assert "`inner` of the candidate command began 1 times and ended 0" in refusal(
        *sides(regions, "UNENDED=1")
    )


def test_a_loop_for_a_set_time_is_refused_unless_marked(regions):
    unmarked = "UNMARKED=1 MILLISECONDS=100"
    assert "loops for a set time" in refusal(*sides(regions, f"{unmarked} WORK=20000", base=unmarked))
    profgate("record", "--whole", "--runs", 1, "-o", "whole", "--", regions)
    assert as_json("show", "whole")["usage"]


@pytest.mark.slow
def test_a_log_gets_a_line_of_progress_now_and_then():
    log = profgate(
        "record", "--tool", "count", "--timeout", "10.5s", "-o", "a", "--", "sleep", 60, status=2
    ).stderr
    assert re.search(r"^\[1\ds\] run 1: the command$", log, re.MULTILINE)


TESTS = """\
add_test(prepare sh -c "echo 30000 > sub/size")
add_test(tidy rm sub/size)
add_test(sized sh -c "exec ../app $(($(cat size) * $FACTOR))")
add_test(small ./app 20000)
add_test(fails false)
add_test(off missing-program)
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP size)
set_tests_properties(tidy PROPERTIES FIXTURES_CLEANUP size)
set_tests_properties(sized PROPERTIES FIXTURES_REQUIRED size WORKING_DIRECTORY sub ENVIRONMENT FACTOR=1
                     ENVIRONMENT_MODIFICATION FACTOR=string_append:{zeros})
set_tests_properties(fails PROPERTIES WILL_FAIL TRUE)
set_tests_properties(off PROPERTIES DISABLED TRUE)
"""


def test_each_test_of_ctest_is_a_workload(google):
    for side, zeros, more in (("base", "0", ""), ("new", "00", "add_test(added ./app)\n")):
        build(side, source=SOURCE)
        Path(side, "sub").mkdir()
        benchmarks = f"add_test(speed {json.dumps(str(google))} {only('Fixed')})\n"
        text = TESTS.replace("{zeros}", zeros).replace(
            "DIRECTORY sub", f"DIRECTORY {Path(side, 'sub').resolve()}"
        )
        Path(side, "CTestTestfile.cmake").write_text(text + benchmarks + more)
    result = by_counts("run", "--base", "ctest --test-dir base", "--new", "cd new && ctest -j2", status=1)
    assert set(figures(result)) == {"sized", "small", "speed/Fixed/iterations:7"}
    assert failing(result) == {"sized"}
    assert [workload["name"] for workload in result["new_workloads"]] == ["added"]
    assert any("`fails` is left out" in warning for warning in result["warnings"])
    assert not list(Path().glob("*/sub/size"))
    assert "selects no test" in refusal("record", "-o", "none", "--", "ctest")
