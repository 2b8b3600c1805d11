#!/usr/bin/env python3
"""Time every reader, command and report, and inputs of awkward shapes, at three sizes."""

import argparse
import random
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from generated import WRITERS, Calls, Writer, tree, write_callgrind, write_monout
from timing import ROUNDS, Command, race

SMALL = 200


@dataclass(frozen=True)
class Case:
    profgate: Path
    folder: Path
    size: int

    def pair(self, callees: Calls | None = None, old: str = "app::step{}(int)", new: str = "") -> list[Path]:
        """Two callgrind files; by default of a call tree."""
        return [
            write_callgrind(self.folder / side, self.size, callees or tree(self.size), name, side == "new")
            for side, name in (("base", old), ("new", new or old))
        ]

    def file(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def output_of(self, name: str, *arguments: str | Path) -> Path:
        subprocess.run([self.profgate, *arguments, "--output", self.folder / name], check=False)
        return self.folder / name


Shape = Callable[[Case], Command]


def many_rules(case: Case) -> Command:
    rules = [
        f"  - {{match: 'step{i * 97 % case.size}{'*' if i % 10 == 0 else ''}', fail: +5%}}"
        for i in range(case.size // 100)
    ]
    return ["compare", *case.pair(), "--rules", case.file("rules.yml", "\n".join(["rules:", *rules]))]


def many_runs(case: Case) -> Command:
    for side in ("base", "new"):
        for run in range(max(1, case.size // 500)):
            write_callgrind(case.folder / side / str(run), 2000, tree(2000), "step{}", side == "new", run)
    return ["compare", case.folder / "base", case.folder / "new"]


def many_workloads(case: Case) -> Command:
    for side in ("base", "new"):
        for name in range(case.size // 100):
            write_callgrind(case.folder / side / str(name) / "out", 100, tree(100), "step{}", side == "new")
    return ["compare", "--each", case.folder / "base", case.folder / "new"]


def long_names(case: Case) -> Command:
    fewer = Case(case.profgate, case.folder, case.size // 100)
    return ["compare", *fewer.pair(old="step{}<" + "box<int>, " * 1000 + "int>()")]


def all_fail(case: Case) -> Command:
    sides = [
        write_callgrind(case.folder / f"{n}", case.size, tree(case.size), "step{}", False, n)
        for n in (0, 200)
    ]
    return ["compare", *sides, "--rules", case.file("rules.yml", "rules: [{match: '*', fail: +1%}]")]


def large_diff(case: Case) -> Command:
    hunks = "".join(f"@@ -{n} +{n} @@ int step{n - 1}(int)\n-old;\n+new;\n" for n in range(1, case.size + 1))
    return ["compare", *case.pair(), "--diff", case.file("diff", "+++ b/src/app.cpp\n" + hunks)]


def in_format(write: Writer) -> Shape:
    def shape(case: Case) -> Command:
        write(case.folder / "base", case.size, False)
        write(case.folder / "new", case.size, True)
        return ["compare", case.folder / "base", case.folder / "new"]

    return shape


def snapshots(case: Case) -> Command:
    return [
        "compare",
        *(case.output_of(f"{side.name}.snap", "record", "--from", side) for side in case.pair()),
    ]


def dump(case: Case) -> Command:
    write_monout(case.folder / "mon.out", case.size, False)
    return ["dump", case.folder / "mon.out"]


def table(case: Case) -> Command:
    draw = random.Random(1)
    rows = [[f"{draw.gauss(1000, 20):.1f}" for _ in range(100)] for _ in range(max(10, case.size // 100))]
    lines = [",".join(row) for row in ([f"case{i}" for i in range(100)], *rows)]
    return ["trend", case.file("trend.csv", "\n".join(lines))]


def with_options(command: str, sides: int, *options: str) -> Shape:
    return lambda case: [command, *case.pair()[-sides:], *options]


REPORTS = ("markdown", "junit", "sarif", "github", "gitlab", "bencher", "benchmark-action", "json", "html")
SHAPES: dict[str, Shape] = {
    "a call tree": with_options("compare", 2),
    "every function renamed": lambda case: ["compare", *case.pair(new="lib::phase{}(long)")],
    "one call chain": lambda case: ["compare", *case.pair(lambda i: range(i + 1, min(i + 2, case.size)))],
    "one cycle": lambda case: ["compare", *case.pair(lambda i: [(i + 1) % case.size])],
    "one caller of all, renamed": lambda case: [
        "compare",
        *case.pair(lambda i: range(1, case.size * (i == 0)), new="phase{}"),
    ],
    "a rule for each 100 functions": many_rules,
    "a rule that most functions break": all_fail,
    "a run a side for each 500 (of 2,000 functions)": many_runs,
    "a workload for each 100": many_workloads,
    "a 10 KB name for each 100": long_names,
    "a diff of every function": large_diff,
    **{name: in_format(write) for name, write in WRITERS.items()},
    "snapshots": snapshots,
    **{f"{name} report": with_options("compare", 2, "--format", name) for name in REPORTS},
    **{f"show as {name}": with_options("show", 1, "--format", name) for name in ("text", "json", "html")},
    "explain": lambda case: ["explain", "step7", *case.pair()],
    "accept": with_options("accept", 2, "--reason", "worth it", "--dry-run"),
    "record --from": lambda case: ["record", "--from", case.pair()[0], "--output", case.folder / "out"],
    "report": lambda case: ["report", case.output_of("json", "compare", *case.pair(), "--format", "json")],
    "dump": dump,
    # Only the first round stores it; the others find that it is there.
    "history add": lambda case: ["history", "add", case.pair()[0], "--store", case.folder / "store"],
    "trend of a CSV cell for each function": table,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profgate", type=Path)
    parser.add_argument("--size", type=int, default=100_000, help="functions; also timed at a tenth of this")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--only", action="append", help="only the shapes whose name holds this text")
    args = parser.parse_args()
    for label, shape in SHAPES.items():
        if any(text in label for text in args.only or [""]):
            with tempfile.TemporaryDirectory() as folder:
                cases = [
                    Case(args.profgate, Path(tempfile.mkdtemp(dir=folder)), size)
                    for size in (SMALL, args.size // 10, args.size)
                ]
                small, tenth, whole = race(*([[args.profgate, *shape(c)]] for c in cases), rounds=args.rounds)
            print(
                f"{label}: {whole.seconds:.2f} s, {whole.megabytes:.0f} MB, "
                f"{whole.seconds / tenth.seconds:.1f} times a tenth; "
                f"{small.seconds * 1000:.0f} ms at {SMALL}",
                flush=True,
            )


if __name__ == "__main__":
    main()
