"""The project that the manual's examples speak of.

Its branch `topic` is checked out and built, and makes `hash`, which `find_slot` calls, do three times the
work that it does on `main`.
"""

import os
import shutil
import subprocess
from pathlib import Path

from repository import COUNTS, commit, git
from support import DATA, ROOT, profgate

WORK = """\
volatile long sink;
__attribute__((noinline)) void hash(void) {
  for (int i = 0; i < %d; i++) sink += i;
}
void find_slot(int probes) {
  while (probes-- > 0) hash();
}
"""
MAIN = "void find_slot(int);\nint main(void) {\n  find_slot(1000);\n  return 0;\n}\n"
BENCHMARKS = """\
#include <benchmark/benchmark.h>
extern "C" void find_slot(int);
void probe(benchmark::State& state) {
  for (auto _ : state) find_slot(100);
}
BENCHMARK(probe)->Name("BM_sort")->Arg(1024);
BENCHMARK(probe)->Name("BM_map");
BENCHMARK_MAIN();
"""
MAKEFILE = """\
all: app server bench
app server: main.c work.c
\tgcc -O1 -g $^ -o $@
bench: work.c
\tgcc -O1 -g $^ {benchmarks} -lbenchmark -lstdc++ -o $@
"""
CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.25)
project(app C)
add_executable(bench work.c {benchmarks})
target_link_libraries(bench benchmark stdc++)
"""
ENVIRONMENT = {
    "BENCHMARK_MIN_TIME": "0.001",
    **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}


def call(*command):
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, **ENVIRONMENT})


def commit_sources(benchmarks):
    git("init", "--initial-branch=main")
    Path("load-test.sh").touch(0o755)
    commit(
        {
            "Makefile": MAKEFILE.format(benchmarks=benchmarks),
            "CMakeLists.txt": CMAKE_LISTS.format(benchmarks=benchmarks),
            "main.c": MAIN,
            "work.c": WORK % 100,
            "load-test.sh": "#!/bin/sh\n./server\n",
            ".profgate.yml": COUNTS,
            **dict.fromkeys(["input.txt", "ingest.txt", "query.txt"], "some words\n"),
        }
    )
    git("tag", "v1.0")
    git("tag", "v1.4")
    commit({"README": "A change that costs nothing.\n"})
    git("switch", "--create", "topic")
    commit({"work.c": WORK % 300})


def build_both_sides():
    git("clone", "--branch=main", ".", "old")
    call("make", "-C", "old")
    call("make")
    shutil.copy("old/app", "app-old")
    shutil.copy("app", "app-new")


def save_measurements():
    saved = ["--save-base", "base.snapshot", "--save-new", "new.snapshot"]
    profgate("run", "--base", "old/app", "--new", "./app", *saved, status=1)
    for name in ("result", "gcc", "clang"):
        profgate("compare", "base.snapshot", "new.snapshot", "--report", f"json={name}.json", status=1)
    shutil.copy(DATA / "stacks/call-chains.txt", "perf.txt")


def push_to_origin():
    """With the branch that the action's nightly mode keeps."""
    git("clone", "--bare", ".", "../origin")
    git("remote", "add", "origin", "../origin")
    git("fetch", "origin")
    git("init", "--initial-branch=profgate-history", "../nightly")
    profgate("history", "add", "new.snapshot", "--store", "../nightly/store")
    commit({}, cwd="../nightly")
    git("push", "../origin", "HEAD", cwd="../nightly")


def make_home(home):
    """Makes home/project, and enters it. The benchmarks are slow to compile, so that is done only here."""
    (home / ".local/share/profgate").mkdir(parents=True)
    (home / ".local/share/profgate/examples").symlink_to(ROOT / "examples")
    benchmarks = home.parent / "benchmarks.o"
    benchmarks.with_suffix(".cpp").write_text(BENCHMARKS)
    call("g++", "-c", benchmarks.with_suffix(".cpp"), "-o", benchmarks)
    (home / "project").mkdir()
    os.chdir(home / "project")
    commit_sources(benchmarks)
    build_both_sides()
    save_measurements()
    push_to_origin()
    Path("tests").symlink_to(ROOT / "tests")
