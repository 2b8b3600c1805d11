"""`run` and `record` with the built-in counter: choosing it, falling back, and counting sides at once."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from counting import by_name
from recording import GCOV, GPROF, SHY, build, script, total, without_profilers
from repository import COUNTS
from support import BINARY, ROOT, as_json, profgate, refusal

pytestmark = pytest.mark.measuring

# Sleeps, and meanwhile looks for its twin, whose sighting shows in the profile.
WATCHFUL = """\
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>
static volatile long sink;
__attribute__((noinline)) void saw_twin(void) { sink++; }
__attribute__((noinline)) void work(void) { for (long i = 0; i < 20000000L * WORK; i++) sink += i; }
int main(int count, char **words) {
  if (!strcmp(words[1], "file")) close(open("shared", O_WRONLY | O_CREAT, 0600));
  if (!strcmp(words[1], "lock")) flock(open(".", O_RDONLY), LOCK_SH);
  if (!strcmp(words[1], "socket")) close(socket(AF_UNIX, SOCK_STREAM, 0));
  for (int tries = 0; tries < 8; tries++, usleep(50000)) {
    glob_t found;
    glob("/proc/[0-9]*/exe", 0, 0, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
      char path[4096] = "";
      if (readlink(found.gl_pathv[i], path, sizeof path - 1) > 0 && !strcmp(path, words[2])) saw_twin();
    }
  }
  work();
  return 0;
}
"""

# Runs its arguments where personality() can only be asked, as under Docker's default profile.
CONFINING = """\
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_personality, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0xffffffff, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {6, steps};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 9;
  return execv(words[1], words + 1);
}
"""


def record(*command, options=(), **keywords):
    done = profgate("record", "--runs", 2, "-o", "app.snapshot", *options, "--", *command, **keywords)
    return as_json("show", "app.snapshot"), done.stderr


def calls(shown, name):
    return sum(f["calls"] for f in shown["functions"] if f["name"] == name)


def test_auto_counts_a_plain_build_with_nothing_else_installed():
    shown, warnings = record(build("build"), env=without_profilers())
    assert (shown["tool"], shown["runs"], warnings) == ("count", 2, "")
    assert shown["provenance"]["compiler"].startswith("gcc ")


def test_run_fails_more_instructions_and_names_the_function():
    base, new = build("base"), build("new", "-DEXTRA=20")
    result = as_json("run", "--base", f"{base} 100000", "--new", f"{new} 100000", status=1)
    assert total(result, "instructions")["verdict"] == "fail"
    assert [f["function"] for f in result["findings"] if f["status"] == "fail" and f["function"]] == ["churn"]


def test_a_run_that_ends_differently_when_counted_is_refused():
    message = refusal("record", "--tool", "count", "-o", "app.snapshot", "--", build("build", source=SHY))
    assert "when counted, the command exited with status 3" in message and "--tool callgrind" in message
    assert not Path("app.snapshot").exists()


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_auto_falls_back_and_says_why():
    shown, warnings = record(build("build", source=SHY))
    assert shown["tool"] == "callgrind" and not shown["other_profiles"]
    assert "when counted, the command exited with status 3" in warnings


def test_auto_also_falls_back_from_a_later_round():
    app = build("build")
    fourth_fails = script("flaky", f"echo >>runs; {app}; test $({shutil.which('wc')} -l <runs) != 4")
    shown, warnings = record(fourth_fails, env=without_profilers())
    assert not shown["functions"] and "when counted" in warnings


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")
@pytest.mark.parametrize("effect", ["none", "file", "lock", "socket"])
def test_the_sides_overlap_only_if_they_cannot_disturb_each_other(effect):
    base, new = (build(name, f"-DWORK={work}", source=WATCHFUL) for name, work in (("base", 1), ("new", 2)))
    commands = ["--base", f"{base} {effect} {new}", "--new", f"{new} {effect} {base}"]
    profgate("run", *commands, "--budget", "1ms", "--save-base", "base.snapshot", status=(0, 1))
    assert (calls(as_json("show", "base.snapshot"), "saw_twin") > 0) == (effect == "none")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")
@pytest.mark.parametrize("flags", [GCOV, GPROF, ["-DREGION"]], ids=["gcov", "gprof", "region"])
def test_instrumented_sides_and_benchmarks_overlap_too(flags):
    source = WATCHFUL
    if flags == ["-DREGION"]:
        source = f'#include "{ROOT}/include/profgate/regions.h"\n' + source.replace(
            "  for (int tries", '  profgate_region_begin("all");\n  for (int tries'
        ).replace("  return 0;", '  profgate_region_end("all", 1);\n  return 0;')
    base, new = (build(name, "-DWORK=0", *flags, source=source) for name in ("base", "new"))
    commands = ["--base", f"{base} none {new}", "--new", f"{new} none {base}", "--tool", "count"]
    profgate("run", *commands, "--budget", "1ms", "--save-base", "base.snapshot", status=(0, 1))
    assert calls(as_json("show", "base.snapshot"), "saw_twin") > 0


@pytest.mark.parametrize("flags", [GCOV, GPROF], ids=["gcov", "gprof"])
def test_the_counter_settles_what_instrumentation_leaves_in_doubt(flags):
    """Without optimisation the same lines and calls run as often, and take more instructions."""
    base, new = build("base", *flags), build("new", *flags, "-O0")
    Path(".profgate.yml").write_text(COUNTS)
    commands = ["run", "--base", f"{base} 100000", "--new", f"{new} 100000", "--budget", "0.2s"]
    assert as_json(*commands, "--tool", "gcov" if flags == GCOV else "gprof")["verdict"] == "inconclusive"
    assert total(as_json(*commands, status=1), "instructions")["verdict"] == "fail"


@pytest.mark.parametrize("flags", [GCOV, GPROF])
def test_the_instrumentations_own_work_is_left_out(flags):
    def counted(app):
        shown, _ = record(app, 1, options=["--tool", "count"])
        return shown, {metric["name"]: metric["sum"] for metric in shown["metrics"]}

    (plain_shown, plain), (shown, instrumented) = (
        counted(build("plain")),
        counted(build("instrumented", *flags)),
    )
    assert calls(shown, "step") == 1
    assert not [f["name"] for f in shown["functions"] if "gcov" in f["name"] or "mcount" in f["name"]]
    # Whoever allocates first pays for setting up the heap, and that may be the instrumentation.
    without_heap = plain["instructions"] - by_name(plain_shown)["malloc"]["total"]["instructions"]
    assert without_heap <= instrumented["instructions"] <= 1.25 * plain["instructions"]
    assert instrumented["allocations"] == plain["allocations"]


def test_counts_that_vary_where_addresses_must_stay_random_are_explained():
    def warnings(*command):
        confined = [confining, BINARY, "record", "--runs=2", "-o", "app.snapshot", "--", *command]
        return subprocess.run(confined, capture_output=True, text=True, check=True).stderr

    confining, app = build("confining", source=CONFINING), build("build")
    assert "address randomisation" in warnings(script("varying", f"echo >>runs; {app} $(wc -l <runs)0000"))
    assert warnings(app, "1000000") == ""


def test_a_history_of_counted_runs_shows_the_step():
    for day, extra in enumerate([0, 0, 0, 0, 30, 30], start=1):
        record(build("build", f"-DEXTRA={extra}"), 100000, options=["--commit", f"{day:040x}"])
        profgate("history", "add", "app.snapshot", "--store", "store", "--date", f"2026-01-0{day}")
    report = profgate("trend", "store", status=1).stdout
    assert "instructions" in report and "churn" in report
