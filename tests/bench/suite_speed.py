#!/usr/bin/python3
"""Measures `profgate run` on a generated Google Benchmark suite: how soon, and how often right.

`slower` adds 2.5% of instructions to one benchmark, which alone must fail, with its function named. `same`
sets the suite against the same code in another layout, and must not fail.
"""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HEAD = """\
#include <benchmark/benchmark.h>
#include <algorithm>
#include <map>
#include <string>
#include <vector>
using Data = std::vector<unsigned>;
static Data make_data(int size) {
  Data data(size);
  unsigned seed = size;
  for (unsigned& item : data) item = (seed = seed * 1664525 + 1013904223) >> 8;
  return data;
}
template <unsigned long (*Work)(const Data&, int)>
void measure(benchmark::State& state, int size) {
  const Data data = make_data(2 * size);
  for (auto _ : state) benchmark::DoNotOptimize(Work(data, size));
}
"""
# Hashing, branching, sorting, allocating and formatting.
BODIES = [
    "for (int i = 0; i < size; ++i) sum = (sum ^ data[i]) * 1099511628211;",
    "for (int i = 0; i < size; ++i) if (data[i] % 3) sum += data[i] / 7; else sum ^= sum >> 3;",
    "Data copy(data.begin(), data.begin() + size); std::sort(copy.begin(), copy.end()); sum += copy[1];",
    "std::map<unsigned, int> seen; for (int i = 0; i < size; ++i) ++seen[data[i]]; sum += seen.size();",
    "std::string text; for (int i = 0; i < size; ++i) text += std::to_string(data[i]); sum += text.size();",
]
SIZES = [40, 200, 1000, 5000]
CULPRIT = 10  # It hashes 1,000 items.
EXTRA_ITEMS = 25
REPETITIONS = 9
MIN_TIME = 0.5


def build(folder: Path, count: int, slower: bool = False, backwards: bool = False) -> Path:
    functions = []
    registrations = []
    for index in range(count):
        body = BODIES[index % len(BODIES)]
        if index == CULPRIT:  # Volatile, so that the loop's code stays as it is.
            body = f"volatile int extra = {EXTRA_ITEMS if slower else 0}; size += extra; {body}"
        functions.append(
            f"[[gnu::noinline]] unsigned long work_{index}(const Data& data, int size) {{\n"
            f"  unsigned long sum = {index};\n  {body}\n  return sum;\n}}\n"
        )
        size = SIZES[index // len(BODIES) % len(SIZES)]
        registrations.append(
            f"void BM_{index}(benchmark::State& state) {{ measure<work_{index}>(state, {size}); }}\n"
            f"BENCHMARK(BM_{index});\n"
        )
    folder.mkdir(parents=True, exist_ok=True)
    source = "".join([HEAD, *functions[:: -1 if backwards else 1], *registrations, "BENCHMARK_MAIN();\n"])
    file = folder / "suite.cpp"
    if not (folder / "bench").exists() or file.read_text() != source:
        file.write_text(source)
        command = ["g++", "-O2", "-g", "suite.cpp", "-o", "bench", "-lbenchmark", "-pthread"]
        subprocess.run(command, cwd=folder, check=True)
    return folder


@dataclass
class Trial:
    seconds: float
    cpu_seconds: float
    result: Any


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(profgate: Path, base: Path, candidate: Path) -> Trial:
    command = [str(profgate), "run", "--format", "json", "--base", "./bench", "--new", "./bench"]
    command += ["--base-dir", str(base), "--new-dir", str(candidate)]
    start, cpu = time.perf_counter(), children_cpu_seconds()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return Trial(time.perf_counter() - start, children_cpu_seconds() - cpu, json.loads(done.stdout))


def is_right(case: str, result: Any) -> bool:
    failing = [workload["name"] for workload in result["workloads"] if workload["verdict"] == "fail"]
    if case == "same":
        return not failing
    return failing == [f"BM_{CULPRIT}"] and result["findings"][0]["function"].startswith(f"work_{CULPRIT}(")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profgate", type=Path)
    parser.add_argument("--benchmarks", type=int, default=100)
    parser.add_argument("--slower", type=int, default=20, help="how many trials")
    parser.add_argument("--same", type=int, default=100, help="how many trials")
    parser.add_argument("--keep", type=Path, help="build here, and use those builds again")
    options = parser.parse_args()
    # Each repetition takes at least the minimum time, so this is a lower bound.
    stock = 2 * options.benchmarks * REPETITIONS * MIN_TIME
    print(f"{REPETITIONS} repetitions a side take Google Benchmark at least {stock:.0f} s")
    with tempfile.TemporaryDirectory() as scratch:
        root = options.keep or Path(scratch)
        base = build(root / "base", options.benchmarks)
        for case, count in (("slower", options.slower), ("same", options.same)):
            if count == 0:
                continue
            candidate = build(root / case[:4], options.benchmarks, case == "slower", case == "same")
            trials = [run(options.profgate.resolve(), base, candidate) for _ in range(count)]
            right = sum(is_right(case, trial.result) for trial in trials)
            unsure = sum(trial.result["verdict"] == "inconclusive" for trial in trials)
            seconds = statistics.median(trial.seconds for trial in trials)
            cpu_seconds = statistics.median(trial.cpu_seconds for trial in trials)
            print(
                f"{case}: right in {right} of {count}, inconclusive in {unsure}; median {seconds:.1f} s "
                f"({stock / seconds:.0f} times sooner), {cpu_seconds:.1f} s of CPU",
                flush=True,
            )


if __name__ == "__main__":
    main()
