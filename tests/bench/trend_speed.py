#!/usr/bin/env python3
"""Store a year of nightly runs of a large made-up program, then time `profgate trend` over them.

Exits 1 if the store, the time or the memory is over its target, or if the planted regression is missed.
"""

import argparse
import datetime
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

MOST_MEGABYTES, MOST_SECONDS, MOST_MEMORY_MEGABYTES = 50, 2.0, 300
SYLLABLES = [a + b + c for a in "bcdfglmnprst" for b in "aeiou" for c in "dlnrstx"]
KINDS = {
    "exact": "instruction counts and a call graph; 2% of the functions change each night",
    "unsteady": "the same, but every count changes each night",
    "sampled": "sampled stacks, so every figure is noisy",
}


@dataclass
class Function:
    name: str
    cost: float
    callees: list["Function"] = field(default_factory=list)


def make_name(rng: random.Random) -> str:
    """About 100 characters, of which 30 are particular to this function."""

    def word(length: int) -> str:
        return "".join(rng.choices(SYLLABLES, k=length))

    return (
        f"engine::{word(1)}::{word(3).title()}<{word(2).title()}>::{word(2)}_{word(2)}"
        f"(std::vector<{word(2).title()}> const&, std::string_view, unsigned long)"
    )


def make_program(rng: random.Random, count: int) -> list[Function]:
    functions = [Function(make_name(rng), 200 * min(rng.paretovariate(1.1), 5000)) for _ in range(count)]
    for i, function in enumerate(functions[: count // 2]):
        function.callees = rng.sample(functions[i + 1 :], 4)
    return functions


def develop(rng: random.Random, functions: list[Function], night: int) -> None:
    """A day's commits: changed costs, new and renamed functions, and each month a hot one renamed."""
    for function in rng.sample(functions, len(functions) // 50):
        function.cost *= rng.uniform(0.98, 1.02)
    for function in rng.sample(functions, 5):
        function.name = make_name(rng)
    for _ in range(2):
        functions.insert(rng.randrange(len(functions)), Function(make_name(rng), 200))
    if night % 30 == 0:
        hot = max(functions, key=lambda function: function.cost)
        hot.name = hot.name.replace(")", ", bool)")


def as_callgrind(rng: random.Random, functions: list[Function], jitter: float) -> str:
    def count(cost: float) -> int:
        return round(cost * (1 + jitter * rng.random()))

    lines = ["# callgrind format", "version: 1", "events: Ir", "fl=engine.cpp"]
    for function in functions:
        lines.append(f"fn={function.name}\n1 {count(100 * function.cost)}")
        lines += [f"cfn={f.name}\ncalls={count(f.cost)} 1\n1 {count(25 * f.cost)}" for f in function.callees]
    return "\n".join(lines) + "\n"


def as_folded(rng: random.Random, functions: list[Function]) -> str:
    return "".join(f"main;{f.name} {max(1, round(rng.gauss(f.cost, f.cost**0.5)))}\n" for f in functions)


def fill_store(binary: str, folder: Path, store: Path, kind: str, runs: int, count: int) -> str:
    """Return the name of the function that regresses four runs before the end."""
    rng = random.Random(1)
    functions = make_program(rng, count)
    culprit = functions[1]
    for night in range(runs):
        develop(rng, functions, night)
        if night == runs - 4:
            culprit.cost += 0.1 * sum(function.cost for function in functions)
        jitter = 0.02 if kind == "unsteady" else 0
        text = as_folded(rng, functions) if kind == "sampled" else as_callgrind(rng, functions, jitter)
        (folder / "profile").write_text(text)
        date = datetime.date(2026, 1, 1) + datetime.timedelta(days=night)
        label = ["--commit", f"{rng.getrandbits(160):040x}", "--date", str(date)]
        command = [binary, "history", "add", "profile", "--store", str(store), *label]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return culprit.name


def prepare_store(binary: str, folder: Path, store: Path, kind: str, runs: int, count: int) -> str:
    """As fill_store, unless an earlier run has filled it with the same settings."""
    receipt = store / "benchmark.json"
    settings = {"kind": kind, "runs": runs, "functions": count}
    if receipt.exists():
        made = json.loads(receipt.read_text())
        if made["settings"] != settings:
            sys.exit(f"{store} was made with {made['settings']}; give those settings or another folder")
        return str(made["culprit"])
    if store.exists() and any(store.iterdir()):
        sys.exit(f"{store} is not a finished benchmark store; give a new or empty folder")
    culprit = fill_store(binary, folder, store, kind, runs, count)
    receipt.write_text(json.dumps({"settings": settings, "culprit": culprit}))
    return culprit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profgate", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--kind", choices=KINDS, default="exact", help=str(KINDS).replace("%", "%%"))
    parser.add_argument("--runs", type=int, default=365)
    parser.add_argument("--functions", type=int, default=10_000)
    parser.add_argument(
        "--store", type=Path, metavar="DIR", help="keep the store here, or reuse the one kept"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        store: Path = (options.store or folder / "store").resolve()
        culprit = prepare_store(
            options.profgate, folder, store, options.kind, options.runs, options.functions
        )
        megabytes = sum(path.stat().st_size for path in store.glob("*/*/*")) / 1e6
        start = time.monotonic()
        command = [options.profgate, "trend", str(store), "-o", "trend.txt", "--report", "json=trend.json"]
        with subprocess.Popen(command, cwd=folder) as process:
            usage = os.wait4(process.pid, 0)[2]
        seconds = time.monotonic() - start
        series = json.loads((folder / "trend.json").read_text())["series"]
    memory = usage.ru_maxrss * 1024 / 1e6
    failing = [s["name"] for s in series if any(point["status"] == "fail" for point in s["change_points"])]
    found = failing[1:] == [culprit]
    print(f"{options.runs} runs of {options.functions} functions: {KINDS[options.kind]}")
    print(f"store: {megabytes:.1f} MB (target {MOST_MEGABYTES})")
    print(f"trend: {seconds:.2f} s (target {MOST_SECONDS}), {usage.ru_utime + usage.ru_stime:.2f} s of CPU")
    print(f"memory: {memory:.0f} MB (target {MOST_MEMORY_MEGABYTES})")
    print(f"{len(series)} series; the planted regression {'alone fails' if found else 'was NOT singled out'}")
    met = megabytes <= MOST_MEGABYTES and seconds <= MOST_SECONDS and memory <= MOST_MEMORY_MEGABYTES
    return 0 if met and found else 1


if __name__ == "__main__":
    sys.exit(main())
