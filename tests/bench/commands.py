#!/usr/bin/env python3
"""Times every command on the default path: a program with debug information, under the counter.

The program is that of make_large.py, in which one function becomes slower. Each figure is a median.
"""

import argparse
import random
import shutil
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path

from make_large import build_and_run, plan
from timing import Command, race

NIGHTS = 10


def build_both(folder: Path, count: int) -> str:
    """Leaves the programs `base` and `new`, and returns the culprit's name."""
    chance = random.Random(1)
    functions = plan(count, chance)
    culprit = functions[chance.randrange(1, count // 4)]
    for side in ("base", "new"):
        build_and_run(functions, folder / "work", "-g")
        shutil.copy(folder / "work/app", folder / side)
        culprit.loops += sum(f.loops for f in functions) // 5
    return culprit.name


def commands(culprit: str) -> dict[str, Command]:
    """Each may use the files of those before it."""
    pair = ["base.snapshot", "new.snapshot"]
    return {
        "`record`": ["record", "--output", "base.snapshot", "--", "./base"],
        "`record --runs 1`": ["record", "--runs", "1", "--output", "new.snapshot", "--", "./new"],
        "`run`": ["run", "--base", "./base", "--new", "./new"],
        "`compare`": ["compare", *pair],
        "`compare`, as JSON": ["compare", *pair, "--format", "json", "--output", "result.json"],
        "`compare`, as HTML": ["compare", *pair, "--format", "html"],
        "`report`": ["report", "result.json", "--format", "markdown"],
        "`show`": ["show", "new.snapshot"],
        "`explain`": ["explain", culprit, *pair],
        "`accept`": ["accept", *pair, "--reason", "worth it", "--dry-run"],
    }


def time_all(profgate: Path, count: int, rounds: int) -> dict[str, str]:
    def figures(*runs: Command, rounds: int = rounds) -> str:
        (cost,) = race([[profgate, *run] for run in runs], rounds=rounds)
        return f"{cost.seconds / len(runs):.3f} s, {cost.megabytes:.0f} MB"

    with tempfile.TemporaryDirectory() as name, chdir(name):
        culprit = build_both(Path(name), count)
        (native,) = race([["./base"]], rounds=rounds)
        rows = {"The program itself": f"{native.seconds:.3f} s"}
        rows |= {label: figures(command) for label, command in commands(culprit).items()}
        store = ["--store", "store"]
        nights = [
            [
                "history",
                "add",
                "base.snapshot",
                *store,
                "--commit",
                f"{day:040x}",
                "--date",
                f"2020-01-{day:02}",
            ]
            for day in range(1, NIGHTS + 1)
        ]
        rows["`history add`"] = figures(*nights, rounds=1)
        rows[f"`history list`, of {NIGHTS} runs"] = figures(["history", "list", *store])
        rows[f"`trend`, of {NIGHTS} runs"] = figures(["trend", "store"])
        subprocess.run(
            [profgate, "accept", "base.snapshot", "new.snapshot", "--reason", "worth it"],
            check=True,
            capture_output=True,
        )
        rows["`rules check`"] = figures(["rules", "check"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profgate", type=Path)
    parser.add_argument("--functions", type=int, nargs="+", default=[200, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    columns = [time_all(arguments.profgate.resolve(), n, arguments.rounds) for n in arguments.functions]
    print("| Functions |", " | ".join(f"{n:,}" for n in arguments.functions), "|")
    print("|---|" + "--:|" * len(columns))
    for label in columns[0]:
        print(f"| {label} |", " | ".join(column[label] for column in columns), "|")


if __name__ == "__main__":
    main()
