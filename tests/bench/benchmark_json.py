#!/usr/bin/env python3
"""False alarms and misses of `compare` on Google Benchmark's JSON files.

Records an unchanged suite of 100 benchmarks several times, and compares every ordered pair of recordings.
For the slowdowns, one benchmark's times in the second file are multiplied.
"""

import argparse
import itertools
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

SOURCE = """
#include <benchmark/benchmark.h>
#include <algorithm>
#include <map>
#include <vector>
static void BM_sort(benchmark::State& state) {
  std::vector<unsigned> values(state.range(0));
  for (auto _ : state) {
    unsigned next = 1;
    for (unsigned& value : values) value = next = next * 1664525 + 1013904223;
    std::sort(values.begin(), values.end());
  }
}
static void BM_map(benchmark::State& state) {
  for (auto _ : state) {
    std::map<long, long> map;
    for (long i = 0; i < state.range(0); ++i) map[i * 7919 % 1009] = i;
    benchmark::DoNotOptimize(map);
  }
}
BENCHMARK(BM_sort)->DenseRange(20, 1000, 20);
BENCHMARK(BM_map)->DenseRange(20, 1000, 20);
BENCHMARK_MAIN();
"""


def record(program: Path, path: Path, repetitions: int, seconds: float) -> Path:
    options = [
        f"--benchmark_min_time={seconds}",
        f"--benchmark_repetitions={repetitions}",
        f"--benchmark_out={path}",
    ]
    subprocess.run([program, *options], check=True, capture_output=True)
    return path


def slowed(path: Path, index: int, factor: float) -> Path:
    document = json.loads(path.read_text())
    name = f"BM_{('sort', 'map')[index % 2]}/{20 * (1 + index * 7 % 50)}"
    for entry in document["benchmarks"]:
        if entry["run_name"] == name:
            entry["cpu_time"] *= factor
            entry["real_time"] *= factor
    copy = path.with_name("slowed.json")
    copy.write_text(json.dumps(document))
    return copy


def verdict(profgate: str, base: Path, new: Path) -> str:
    done = subprocess.run([profgate, "compare", base, new], capture_output=True, text=True, check=False)
    return done.stdout.split()[0].lower() if done.returncode < 2 else "error"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profgate")
    parser.add_argument("--recordings", type=int, default=8)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        program = Path(name, "suite")
        build = ["c++", "-O2", "-xc++", "-", "-o", str(program), "-lbenchmark", "-lpthread"]
        subprocess.run(build, input=SOURCE, text=True, check=True)
        for repetitions, seconds in ((1, 0.03), (3, 0.005)):
            files = [
                record(program, Path(name, f"{i}.json"), repetitions, seconds)
                for i in range(arguments.recordings)
            ]
            pairs = list(itertools.permutations(files, 2))
            for factor in (1, 1.5, 3):
                chosen = pairs if factor == 1 else pairs[:: len(files) // 2]
                found = Counter(
                    verdict(arguments.profgate, a, slowed(b, i, factor)) for i, (a, b) in enumerate(chosen)
                )
                print(f"{repetitions} x {seconds} s, one benchmark x{factor}: {dict(found)}", flush=True)


if __name__ == "__main__":
    main()
