"""profgate record."""

import gzip
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from recording import (
    GCOV,
    GPROF,
    SHY,
    SHYNESS,
    SOURCE,
    build,
    files_in,
    perf_works,
    script,
    total,
    wait_until,
    without_profilers,
)
from support import BINARY, as_json, profgate, refusal

needs_valgrind = pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")


def record(*command, options=(), runs=1, output="a.snapshot", **more):
    return profgate("record", "--output", output, "--runs", runs, *options, "--", *command, **more)


def calls(function="step"):
    return sum(f["calls"] for f in as_json("show", "a.snapshot")["functions"] if f["name"] == function)


def totals(snapshot="a.snapshot"):
    return as_json("compare", snapshot, snapshot, status=(0, 1))


@pytest.mark.parametrize("flags", [GCOV, GPROF, [*GPROF, "-static"]])
def test_old_data_stays_out_and_the_build_is_untouched(flags):
    app = build("build", *flags)
    subprocess.run([app, "77"], cwd="build", check=True, capture_output=True)
    before = files_in("build")
    done = record(app, runs=3, env={"GCOV_PREFIX_STRIP": "2", "GCOV_PREFIX": "elsewhere"})
    assert (done.stdout, files_in("build")) == ("", before)
    assert sorted(os.listdir()) == ["a.snapshot", "build"]
    shutil.rmtree("build")
    assert calls() == 1000
    assert total(totals(), "cpu_time")["base_runs"] == 3


def test_a_program_built_with_both_gives_both_unless_one_is_named():
    app = build("build", *GCOV, *GPROF)
    for options, expected in [([], {"work", "time"}), (["--tool", "gcov"], {"work"})]:
        record(app, options=options)
        assert {t["event"] for t in totals()["workloads"][0]["totals"]} == expected | {
            "cpu_time",
            "elapsed_time",
            "peak_memory",
        }


@pytest.mark.parametrize("flags", [GCOV, GPROF])
def test_the_processes_behind_a_wrapper_add_up(flags):
    build("far/one", *flags)
    # Of the same size, so that its gmon file fits the first program too.
    build("far/two", *flags, source=SOURCE.replace("step", "hop_"))
    wrapper = script("wrapper", "cd far/one && ./app 10 && ./app 20 && cd ../two && exec ./app 5")
    record(wrapper, runs=2)
    assert (calls("step"), calls("hop_")) == (30, 5)


@pytest.mark.parametrize("flags", [GCOV, GPROF])
def test_works_through_ctest(flags):
    app = build("programs", *flags)
    Path("CTestTestfile.cmake").write_text(f'add_test(a "{app}" 10)\nadd_test(b "{app}" 32)\n')
    record("ctest", "-j2")
    for test, steps in (("a", 10), ("b", 32)):
        functions = as_json("show", "a.snapshot", "--workload", test)["functions"]
        assert [f["calls"] for f in functions if f["name"] == "step"] == [steps]
    profgate("record", "--output", "a.snapshot", "--runs", 1, "--whole", "--", "ctest", "-j2")
    assert calls() == 42


def test_counts_a_shared_library():
    Path("lib.c").write_text("int step(int i) { return i + 1; }")
    subprocess.run(["gcc", "--coverage", "-shared", "-fPIC", "lib.c", "-o", "libstep.so"], check=True)
    main = "int step(int); int main(void) { return step(step(-2)); }"
    record(build(".", "-Wl,--no-as-needed", "./libstep.so", source=main))
    assert calls() == 2


def test_finds_the_notes_of_a_copied_build_folder():
    build("build", *GCOV)
    shutil.copytree("build", "old")
    build("build", *GCOV, "-DEXTRA=50")
    record("old/app")
    assert calls() == 1000
    os.remove("old/app.gcno")
    os.remove("build/app.gcno")
    assert "a folder of its own" in refusal("record", "-o", "b", "--", "old/app")


@needs_valgrind
def test_an_ordinary_build_is_counted_by_callgrind_and_timed_without_it():
    record(build("build"), runs=3, options=["--tool", "callgrind"])
    result = totals()
    assert calls() == 1000
    assert (total(result, "Ir")["base_runs"], total(result, "cpu_time")["base_runs"]) == (2, 3)
    record(build("counted", *GCOV))
    native = total(totals(), "peak_memory")["base"]
    assert total(result, "peak_memory")["base"] < native + (10 << 20)  # valgrind alone needs over 30 MiB


@pytest.mark.skipif(not perf_works(), reason="perf is missing or not allowed")
@pytest.mark.parametrize("named", [True, False])
def test_perf_samples_when_named_or_when_valgrind_fails(named):
    Path("tools").mkdir()
    script("tools/valgrind", "exit 1")
    env = {"PATH": f"{Path('tools').resolve()}:{os.environ['PATH']}"}
    done = record(
        build("build", source=SHY), 30_000_000, options=["--tool", "perf"] if named else [], env=env
    )
    functions = as_json("show", "a.snapshot")["functions"]
    assert functions[0]["name"] in ("step", "churn")
    assert (
        next(f for f in functions if f["name"] == "main")["total"]["time"] >= functions[0]["self"]["time"] / 2
    )
    assert ("sampled by perf" in done.stderr) != named
    shown = as_json("show", "a.snapshot")
    assert functions[0]["file"].endswith("build/app.c")
    assert "step(" in SOURCE.splitlines()[shown["lines"][0]["line"] - 1]


@pytest.mark.measuring  # A sanitized profgate is itself larger than this program, and so is the least peak.
def test_without_a_profiler_it_keeps_the_totals_and_says_how_to_get_functions():
    source = (
        "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { "
        + SHYNESS
        + " volatile char *p = malloc(1 << 26);"
    )
    source += " for (int i = 0; i < 1 << 26; i += 4096) p[i] = 1; }"
    done = record(build("build", source=source), env=without_profilers())
    assert "--coverage" in done.stderr
    assert 64 << 20 < total(totals(), "peak_memory")["base"] < 80 << 20


@pytest.mark.parametrize(
    ("options", "command", "message"),
    [
        ([], ["sh", "-c", "echo '::error::last words'; exit 3"], "exited with status 3"),
        ([], ["sh", "-c", "kill -SEGV $$"], "signal 11"),
        ([], ["./missing"], "could not be started: No such file"),
        (["--timeout", "100ms"], ["sleep", "600"], "timed out"),
        (["--tool", "gcov"], ["true"], "wrote no gcov profile"),
        (["--tool", "gprof"], ["true"], "wrote no gprof profile"),
        (["--tool", "vtune"], ["true"], "unknown tool"),
        (["--timeout", "0"], ["true"], "needs a time above zero"),
        (["--runs", "0"], ["true"], "at least 1"),
        (["--from", "x"], ["true"], "either a command"),
    ],
)
def test_a_failure_is_exit_2_and_leaves_nothing(options, command, message):
    os.mkdir("tmp")
    stderr = refusal("record", "-o", "a.snapshot", *options, "--", *command, env={"TMPDIR": "tmp"})
    assert message in stderr
    assert not any(line.lstrip().startswith("::") for line in stderr.splitlines())
    assert (os.listdir(), os.listdir("tmp")) == (["tmp"], [])


def test_a_failure_shows_the_end_of_the_output():
    stderr = refusal("record", "-o", "a", "--", script("noisy", "seq 100000; exit 1"))
    assert "| 100000\n" in stderr and "| 99000\n" not in stderr


def test_a_later_run_without_a_profile_is_an_error():
    wrapper = script("wrapper", f"test -e seen || {build('build', *GCOV)}; touch seen")
    assert "no gcov profile in run 2" in refusal("record", "-o", "a", "--", wrapper)


def test_an_output_that_cannot_be_written_is_found_before_running():
    Path("file").touch()
    assert "cannot write file/a" in refusal("record", "-o", "file/a", "--", "touch", "ran")
    assert not Path("ran").exists()


def test_every_run_reads_a_redirected_file_from_its_start():
    Path("input").write_text("12\n")
    with open("input") as given:
        record(script("wrapper", f"read n && {build('build', *GCOV)} $n"), runs=3, stdin=given)
    assert calls() == 12


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_ends_the_children(sent):
    os.mkdir("tmp")
    command = script("wrapper", "sleep 600 & echo $! > pid.new; mv pid.new pid; wait")
    running = subprocess.Popen(
        [BINARY, "record", "-o", "a.snapshot", "--", command],
        env={**os.environ, "TMPDIR": "tmp"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(Path("pid").exists)
    child = Path("/proc", Path("pid").read_text().strip())
    running.send_signal(sent)
    if sent == signal.SIGKILL:
        running.wait(60)
        wait_until(lambda: not child.exists() and not os.listdir("tmp"))
    else:
        assert (running.wait(60), child.exists(), os.listdir("tmp")) == (2, False, [])
    assert not Path("a.snapshot").exists()


def test_it_keeps_the_command_but_not_the_environment():
    record(build("build", *GCOV), "123", options=["--name", "ingest"], env={"TOKEN": "hunter2-secret"})
    content = gzip.decompress(Path("a.snapshot").read_bytes())
    assert b"build/app" in content and b"ingest" in content and b"gcc " in content
    assert b"hunter2" not in content


@pytest.mark.parametrize("flags", [GCOV, GPROF])
def test_comparing_snapshots_is_comparing_their_sources(flags):
    for side, extra in [("base", 0), ("new", 40)]:
        subprocess.run([build(side, *flags, f"-DEXTRA={extra}"), "5000000"], cwd=side, capture_output=True)
        profgate("record", "--output", f"{side}.snapshot", "--from", side)
    direct = profgate("compare", "base", "new", "--format", "json", status=(0, 1))
    stored = profgate("compare", "base.snapshot", "new.snapshot", "--format", "json", status=(0, 1))
    assert stored.stdout.replace(".snapshot", "") == direct.stdout
    profgate("record", "--output", "again", "--from", "base")
    assert Path("again").read_bytes() == Path("base.snapshot").read_bytes()


def test_a_damaged_snapshot_is_refused():
    record(build("build", *GCOV))
    packed = bytearray(Path("a.snapshot").read_bytes())
    packed[len(packed) // 2] ^= 1
    Path("a.snapshot").write_bytes(packed)
    assert "damaged" in refusal("show", "a.snapshot")


@pytest.mark.skipif(not perf_works(), reason="perf is missing or not allowed")
def test_perf_runs_with_and_without_source_files_are_runs_of_the_same_functions():
    app = build("build")
    record(app, 30_000_000, options=["--tool", "perf"], output="runs/a.snapshot")
    subprocess.run(["strip", "--strip-debug", app], check=True)
    record(app, 30_000_000, options=["--tool", "perf"], output="runs/b.snapshot")
    assert [f["name"] for f in as_json("show", "runs")["functions"]].count("churn") == 1
