#!/usr/bin/python3
"""Measures how often `profgate run` is right, on programs with injected changes of a calibrated size.

Cases: `same` runs one build against a copy, and `layout` against the same code linked in another layout;
both must not fail. `work` adds 2.5% of counted work, which must fail within two runs a side. `time-8` and
`time-15` add that much CPU time and no counted work; both must fail, and `time-15` must name the function.
"""

import argparse
import json
import math
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAMS = {path.stem: path for path in sorted((Path(__file__).resolve().parent / "programs").glob("*.c*"))}
BUILDS: dict[str, list[str]] = {
    "gcov": ["--coverage"],
    "gprof": ["-pg"],
    "both": ["--coverage", "-pg"],
    "plain": [],
}
CASES = ["same", "layout", "work", "time-8", "time-15"]
EXTRA_WORK = 0.025


@dataclass
class Program:
    source: Path
    folder: Path
    flags: list[str]
    profgate: Path
    rounds: int = 100

    def build(self, name: str, *more: str) -> Path:
        """Build a variant in a folder of its own; all such folders have names of one length."""
        folder = self.folder / name.ljust(8, "_")
        folder.mkdir(parents=True, exist_ok=True)
        compiler = "g++" if self.source.suffix == ".cpp" else "gcc"
        command = [compiler, "-O2", "-g", *self.flags, *more, str(self.source), "-o", "app"]
        subprocess.run(command, cwd=folder, check=True)
        return folder

    def cpu_seconds(self, folder: Path) -> float:
        for old in folder.glob("*.gcda"):
            old.unlink()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(["./app", str(self.rounds)], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def slowdown(self, base: Path, other: Path, pairs: int) -> float:
        return statistics.median(self.cpu_seconds(other) / self.cpu_seconds(base) for _ in range(pairs)) - 1

    def work(self, extra: int) -> float:
        folder = self.build("counted", "--coverage", f"-DEXTRA_WORK={extra}")
        self.cpu_seconds(folder)
        data = next(folder.glob("*.gcda"))
        shown = subprocess.check_output([self.profgate, "show", data, "--format", "json"])
        return float(sum(function["self"]["work"] for function in json.loads(shown)["functions"]))

    def with_more_work(self) -> tuple[Path, float]:
        base = self.work(0)
        extra = math.ceil(EXTRA_WORK * base / ((self.work(1000) - base) / 1000))
        return self.build("work", f"-DEXTRA_WORK={extra}"), self.work(extra) / base - 1

    def with_more_time(self, base: Path, share: float, pairs: int) -> tuple[Path, float]:
        """Scale down a stall that is large enough to measure well, then measure what that gave."""
        stall = 2000
        while (large := self.slowdown(base, self.build("stalled", f"-DSTALL={stall}"), 1)) < 0.8:
            stall *= 3
        large = self.slowdown(base, self.build("stalled", f"-DSTALL={stall}"), pairs)
        folder = self.build("time", f"-DSTALL={round(stall * share / large)}")
        return folder, self.slowdown(base, folder, pairs)

    def relinked(self, chance: random.Random) -> Path:
        padding = self.folder / "padding.s"
        size = 16 * chance.randrange(1, 256)
        padding.write_text(f'.text\n.skip {size}\n.section .note.GNU-stack,"",%progbits\n')
        order = ["-ffunction-sections", "-Wl,--sort-section=name"] if chance.random() < 0.5 else []
        return self.build("layout", str(padding), *order)

    def judge(self, base: Path, new: Path, budget: str) -> dict[str, Any]:
        command = f"./app {self.rounds}"
        sides = ["--base", command, "--new", command, "--base-dir", str(base), "--new-dir", str(new)]
        options = ["--budget", budget, "--rules", "default", "--format", "json"]
        done = subprocess.run([str(self.profgate), "run", *sides, *options], capture_output=True, text=True)
        if done.returncode not in (0, 1):
            sys.exit(done.stderr)
        result: dict[str, Any] = json.loads(done.stdout)
        return result


def runs_a_side(result: dict[str, Any]) -> int:
    return max(int(total["base_runs"]) for total in result["workloads"][0]["totals"])


def names_the_culprit(result: dict[str, Any]) -> bool:
    failing = [finding["function"] or "" for finding in result["findings"] if finding["status"] == "fail"]
    return bool(failing) and failing[0].startswith("guilty")


def run_case(program: Program, base: Path, case: str, options: argparse.Namespace) -> None:
    chance = random.Random(options.seed)
    new, injected = program.build("same"), 0.0
    if case == "work":
        new, injected = program.with_more_work()
    elif case.startswith("time-"):
        new, injected = program.with_more_time(base, int(case[5:]) / 100, options.calibration_pairs)
    trials = options.harmless_trials if case in ("same", "layout") else options.trials
    results, seconds = [], []
    for _ in range(trials):
        new = program.relinked(chance) if case == "layout" else new
        start = time.monotonic()
        results.append(program.judge(base, new, options.budget))
        seconds.append(time.monotonic() - start)
    verdicts = Counter(result["verdict"] for result in results)
    runs = [runs_a_side(result) for result in results]
    print(
        f"| {program.source.stem} | {case} | {injected:+.1%} | {trials} | {verdicts['fail']} "
        f"| {verdicts['inconclusive']} | {verdicts['pass']} | {sum(map(names_the_culprit, results))} "
        f"| {statistics.mean(runs):.1f} | {max(runs)} | {statistics.mean(seconds):.1f} |",
        flush=True,
    )


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("profgate", type=Path, help="the binary to measure")
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--build", choices=BUILDS, default="gcov", help="the instrumentation")
    parser.add_argument("--trials", type=int, default=10, help="for each program and regression")
    parser.add_argument("--harmless-trials", type=int, default=20, help="for each program and harmless case")
    parser.add_argument("--budget", default="60s")
    parser.add_argument("--seconds", type=float, default=0.5, help="the CPU time of one run")
    parser.add_argument("--calibration-pairs", type=int, default=15)
    parser.add_argument("--busy", type=int, default=1, help="how many other cores to keep busy")
    parser.add_argument("--seed", type=int, default=1, help="for the layouts")
    options = parser.parse_args()

    print(
        "| Program | Case | Injected | Trials | Fail | Inconclusive | Pass | Named | Runs | Most | Seconds |"
    )
    print("|---" * 11 + "|")
    with tempfile.TemporaryDirectory() as folder, busy_cores(options.busy):
        for name in options.programs:
            program = Program(
                PROGRAMS[name], Path(folder, name), BUILDS[options.build], options.profgate.resolve()
            )
            base = program.build("base")
            for _ in range(2):
                program.rounds = math.ceil(program.rounds * options.seconds / program.cpu_seconds(base))
            for case in options.cases:
                run_case(program, base, case, options)


if __name__ == "__main__":
    main()
