"""Writes suites of benchmarks with chosen figures."""

import json
from pathlib import Path

from made_up import counted

STEADY = (1, 1.01, 0.99, 1.005, 0.995)


def entry(name, nanoseconds, **fields):
    times = {"real_time": nanoseconds, "cpu_time": nanoseconds, "time_unit": "ns"}
    return {"name": name, "run_name": name, "run_type": "iteration", "iterations": 1000, **times, **fields}


def benchmark_file(path, entries, **context):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    context = {"date": "2026-03-14T02:00:00+01:00", "executable": "./bench", "num_cpus": 4, **context}
    path.write_text(json.dumps({"context": context, "benchmarks": entries}))
    return path


def timed_suite(path, times, jitter=STEADY, **context):
    """Google Benchmark's JSON, from each benchmark's nanoseconds."""
    entries = [entry(name, time * factor) for name, time in times.items() for factor in jitter]
    return benchmark_file(path, entries, **context)


def counted_suite(folder, hash_costs):
    """For --each: a workload for each name, which spends that much in `hash`, and 100,000 elsewhere."""
    for name, cost in hash_costs.items():
        functions = {"main": (1000, {"hash": 10, "rest": 1}), "hash": (cost, {}), "rest": (99_000, {})}
        counted(Path(folder, name, "callgrind.out"), functions)
    return folder
