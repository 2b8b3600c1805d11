"""A small program to record, and ways to build it."""

import subprocess
import time
from pathlib import Path

GCOV = ["--coverage"]
GPROF = ["-pg"]

SOURCE = """\
#include <stdio.h>
#include <stdlib.h>
#ifndef EXTRA
#define EXTRA 0
#endif
static volatile unsigned long sink;
__attribute__((noinline)) void step(long i) { sink += i; }
__attribute__((noinline)) void churn(long n) {
  for (long i = 0; i < n + n * EXTRA / 100; i++) step(i);
}
int main(int argc, char **argv) {
  churn(argc > 1 ? atol(argv[1]) : 1000);
  puts("the program's own output");
  return 0;
}
"""

# Natively there is no tracer, so this ends differently when it is counted, and `auto` turns to another tool.
SHYNESS = r"""{ char line[99]; int tracer = 0;
  for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
    sscanf(line, "TracerPid: %d", &tracer);
  if (tracer) return 3; }""".replace("\n", "")
SHY = SOURCE.replace("  churn(argc", SHYNESS + "  churn(argc")


def build(folder, *flags, source=SOURCE, compiler="gcc"):
    """Compile folder/app, and return its path."""
    folder = Path(folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "app.c").write_text(source)
    subprocess.run([compiler, "-O1", "-g", *flags, "app.c", "-o", "app"], cwd=folder, check=True)
    return folder / "app"


def script(path, text):
    path = Path(path).resolve()
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def files_in(folder):
    """Every file's content and modification time, to show that nothing was touched."""
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in Path(folder).rglob("*") if p.is_file()}


def without_profilers():
    """An environment in which neither valgrind nor perf is found."""
    tools = Path("tools").resolve()
    tools.mkdir()
    return {"PATH": str(tools)}


def perf_works():
    probe = "perf record -q -N -B --no-bpf-event -e cpu-clock -o /dev/null -- true"
    return subprocess.run(probe, shell=True, capture_output=True).returncode == 0


def total(result, event):
    return next(t for t in result["workloads"][0]["totals"] if t["event"] == event)
