"""What a recording makes of waiting, output, threads and several processes."""

import os
import shutil
import statistics
import subprocess
from pathlib import Path

import pytest
from recording import GCOV, GPROF, SOURCE, build, perf_works, script, without_profilers
from support import as_json, profgate, refusal

needs_valgrind = pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
needs_perf = pytest.mark.skipif(not perf_works(), reason="perf is missing or not allowed")
two_processors = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one processor")
CALLGRIND = ["--tool", "callgrind"]
COUNTERS = [
    pytest.param(GCOV, [], id="gcov"),
    pytest.param(GPROF, [], id="gprof"),
    pytest.param([], CALLGRIND, id="callgrind", marks=needs_valgrind),
]


def program(main, before=""):
    headers = "".join(f"#include <{name}.h>\n" for name in ["pthread", "spawn", "sys/wait", "unistd"])
    library = SOURCE.split("int main")[0]
    return (
        f"#define _GNU_SOURCE\n{headers}{library}{before}\nint main(int argc, char **argv) {{\n{main}\n}}\n"
    )


def record(*command, options=(), runs=1, **more):
    profgate("record", "--output", "a.snapshot", "--runs", runs, *options, "--", *command, **more)
    return as_json("show", "a.snapshot", "--top", 1000)


def median(shown, figure):
    return statistics.median(run[figure] for run in shown["usage"])


def calls(shown, name="step"):
    return sum(f["calls"] for f in shown["functions"] if f["name"] == name)


def names(shown):
    return {f["name"] for f in shown["functions"]}


WORKERS = program(
    "pthread_t t[4]; for (int i = 0; i < 4; i++) pthread_create(t + i, 0, work, argv);"
    "for (int i = 0; i < 4; i++) pthread_join(t[i], 0);",
    """pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    void *work(void *given) {
      char **argv = given;
      if (atoi(argv[1])) pthread_mutex_lock(&lock);
      usleep(atoi(argv[2]));
      for (volatile long i = atol(argv[3]); i > 0; i--) {}
      if (atoi(argv[1])) pthread_mutex_unlock(&lock);
      return 0;
    }""",
)


def test_waits_that_overlap_count_once_and_waits_under_a_lock_add_up():
    app, env = build("build", "-pthread", source=WORKERS), without_profilers()
    assert 0.08 < median(record(app, 0, 100_000, 0, runs=3, env=env), "elapsed_time") < 0.2
    assert 0.35 < median(record(app, 1, 100_000, 0, runs=3, env=env), "elapsed_time") < 0.6


@two_processors
def test_work_in_parallel_takes_less_elapsed_time_than_under_a_lock():
    app, env = build("build", "-pthread", source=WORKERS), without_profilers()
    free, locked = (record(app, lock, 0, 50_000_000, runs=3, env=env) for lock in (0, 1))
    assert median(free, "elapsed_time") < 0.75 * median(free, "cpu_time")
    assert median(locked, "elapsed_time") > 0.8 * median(locked, "cpu_time")


def test_a_neighbour_on_the_same_processor_is_not_elapsed_time():
    app = build("build")
    processor = {min(os.sched_getaffinity(0))}
    pin = {"preexec_fn": lambda: os.sched_setaffinity(0, processor)}
    with subprocess.Popen([app, "20000000000"], **pin) as neighbour:
        try:
            shown = record(
                script("twice", f"{app} 30000000; {app} 30000000"), runs=3, env=without_profilers(), **pin
            )
        finally:
            neighbour.kill()
    assert median(shown, "elapsed_time") < 1.4 * median(shown, "cpu_time")  # By the wall clock, it is twice.


def test_the_wait_for_a_left_over_process_is_not_elapsed_time():
    shown = record("/bin/sh", "-c", f"{shutil.which('sleep')} 0.6 &", env=without_profilers())
    assert median(shown, "elapsed_time") < 0.3


def test_the_digest_follows_what_was_printed_but_not_timings_or_folders():
    env = without_profilers()

    def digest(line, folder="."):
        Path(folder).mkdir(exist_ok=True)
        profgate(
            "record", "-o", Path("a").resolve(), "--runs", 1, "--", "/bin/sh", "-c", line, cwd=folder, env=env
        )
        return as_json("show", "a")["usage"][0]["output_digest"]

    first = digest("echo 10000 records in 12.5 ms; echo from $PWD >&2", "one")
    assert digest("echo from $PWD >&2; echo 10000 records in 3 s", "other") == first
    assert digest("echo 1500 records in 12.5 ms; echo from $PWD >&2") != first
    assert digest("echo 10000 records in 12.5 ms; echo error >&2") != first
    assert int(digest(":"), 16) != 0


FORKS = (
    "churn(1000); for (int i = 0; i < 3; i++) { if (!fork()) { churn(10); exit(0); } wait(0); } churn(100);"
)
EXECS = 'churn(1000); if (argc < 3) execl(argv[0], argv[0], "a", argc > 1 ? "b" : NULL, NULL);'


@pytest.mark.parametrize(("flags", "options"), [*COUNTERS, ([*GPROF, "-static"], [])])
def test_a_fork_does_not_multiply_counts(flags, options):
    assert calls(record(build("build", *flags, source=program(FORKS)), options=options)) == 1130


@needs_valgrind
def test_starting_other_programs_does_not_multiply_counts():
    main = """churn(1000); if (argc > 1) return 0;
      if (system("true") || pclose(popen("true", "r"))) return 1;
      pid_t child; char *words[] = {argv[0], "a", 0};
      posix_spawnp(&child, argv[0], 0, 0, words, environ); wait(0);
      if (!vfork()) execv(argv[0], words);
      wait(0);"""
    assert calls(record(build("build", source=program(main)), options=CALLGRIND)) == 3000


@pytest.mark.parametrize(("flags", "options"), [COUNTERS[0], COUNTERS[2]])
def test_an_exec_does_not_lose_counts(flags, options):
    assert calls(record(build("build", *flags, source=program(EXECS)), options=options)) == 3000


@pytest.mark.parametrize(
    ("flags", "main", "cause"),
    [
        (GPROF, EXECS, "calls exec"),
        ([*GCOV, "-std=c11"], EXECS, "calls exec"),
        ([*GCOV, "-std=c11"], FORKS, "forks"),
    ],
)
def test_counts_that_the_instrumentation_cannot_keep_right_are_refused(flags, main, cause):
    record(build("build", *flags, source=program(main)))
    message = refusal("compare", "a.snapshot", "a.snapshot")
    assert f"`app` {cause}" in message and "without instrumentation" in message


def test_a_child_that_only_runs_another_program_spoils_no_counts():
    main = 'churn(1000); if (!fork()) execlp("true", "true", NULL); wait(0);'
    assert calls(record(build("build", *GCOV, "-std=c11", source=program(main)))) == 1000
    profgate("compare", "a.snapshot", "a.snapshot")


@pytest.mark.parametrize("atomic", [False, True])
def test_counts_that_vary_are_refused_if_threads_can_race_on_them(atomic):
    # Whether a race loses counts is up to the scheduler, so the program varies its own work.
    app = build(
        "build", *GCOV, "-pthread", f"-fprofile-update={'atomic' if atomic else 'single'}", source=WORKERS
    )
    record(script("vary", f"echo >> runs; exec {app} 0 50000 $(wc -l < runs)"), runs=2)
    done = profgate("compare", "a.snapshot", "a.snapshot", status=(0, 1) if atomic else 2)
    assert ("-fprofile-update=atomic" in done.stderr) != atomic


@needs_perf
def test_perf_follows_a_child_that_outlives_its_parent():
    grind = "__attribute__((noinline)) void grind(void) { for (volatile long i = 0; i < 50000000; i++) {} }"
    app = build("build", source=program("if (!fork()) { usleep(200000); grind(); }", grind))
    assert record(app, options=["--tool", "perf"])["functions"][0]["name"] == "grind"


@pytest.mark.parametrize(
    "tool", [pytest.param("callgrind", marks=needs_valgrind), pytest.param("perf", marks=needs_perf)]
)
def test_the_system_programs_of_a_script_stay_out_of_the_profile(tool):
    app = build("build")
    busy_shell = script("drive", f"i=0; while [ $i -lt 5000 ]; do i=$((i + 1)); done; {app} 3000000")
    objects = {
        Path(f.get("object") or "").name for f in record(busy_shell, options=["--tool", tool])["functions"]
    }
    assert "app" in objects and not objects & {"dash", "bash"}


@needs_perf
def test_perf_finds_the_callers_of_a_library_after_an_exec():
    app = build("build", source=program("for (int i = 0; i < 3000000; i++) sink += atol(argv[1]);"))
    shown = record(script("wrapper", f"exec {app} 123456789"), options=["--tool", "perf"], runs=6)
    main = next(f for f in shown["functions"] if f["name"] == "main")
    assert main["total"]["time"] > 0.9 * sum(f["self"]["time"] for f in shown["functions"])


def server_and_client(flags, compiler="gcc"):
    """The client takes far more time and memory, and sleeps, while the server waits for it."""
    server = build("server", *flags, source=program("getchar(); churn(2000000);"), compiler=compiler)
    main = "volatile char *p = malloc(1 << 26); for (int i = 0; i < 1 << 26; i += 4096) p[i] = 1;"
    client = build(
        "client",
        *flags,
        source=program(f"{main} usleep(400000); churn(77);").replace("step", "hop_"),
        compiler=compiler,
    )
    return script("drive", f"{client} | {server}")


@pytest.mark.parametrize(
    ("flags", "options"), [*COUNTERS, pytest.param([], ["--tool", "perf"], marks=needs_perf)]
)
def test_only_judges_one_program(flags, options):
    shown = record(server_and_client(flags), options=[*options, "--only", "server/app"])
    assert names(shown) & {"step", "churn"} and "hop_" not in names(shown)
    assert "perf" in options or calls(shown) == 2_000_000
    assert 0 < median(shown, "peak_memory") < 32 << 20
    assert 0 < median(shown, "cpu_time") <= median(shown, "elapsed_time") < 0.3


@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
def test_only_parts_the_counts_of_clang():
    shown = record(server_and_client(GCOV, "clang"), options=["--only", "server/app"])
    assert (calls(shown), calls(shown, "hop_")) == (2_000_000, 0)


def test_only_adds_up_the_processes_of_a_name_and_sees_their_own_sleep():
    app = build("build", *GCOV, source=program("usleep(100000); churn(10);"))
    shown = record(script("drive", f"{app}; sleep 0.4; {app}"), options=["--only", "app"])
    assert calls(shown) == 20 and 0.15 < median(shown, "elapsed_time") < 0.4


def test_only_measures_a_server_that_is_left_running():
    app = build("build", source=program("churn(30000000); fclose(stdout); pause();"))
    shown = record(
        "/bin/bash", "-c", f"read < <({app}); :", options=["--only", "app"], env=without_profilers()
    )
    assert median(shown, "cpu_time") > 0.005 and median(shown, "peak_memory") > 0


def test_only_says_what_ran_instead():
    message = refusal("record", "-o", "a", "--only", "server", "--", build("build", *GCOV))
    assert "no process of the command ran `server`" in message and "`app`" in message


def test_a_percent_sign_in_the_temporary_folder_is_no_pattern():
    Path("tmp/a%p").mkdir(parents=True)
    assert calls(record(build("build", *GCOV), env={"TMPDIR": "tmp/a%p"})) == 1000
    assert os.listdir("tmp") == ["a%p"]


@needs_valgrind
@pytest.mark.parametrize(
    ("failure", "cure"),
    [
        ("echo 'Valgrind: debuginfo reader: Possibly corrupted debuginfo file.'; exit 1", "-gdwarf-4"),
        ("kill -ILL $$", "-march=native"),
    ],
)
def test_a_failure_of_valgrind_itself_comes_with_its_cure(failure, cure):
    env = without_profilers()
    script("tools/valgrind", failure)
    assert cure in refusal("record", "-o", "a", *CALLGRIND, "--", build("build"), env=env)
