#!/usr/bin/env python3
"""Time profgate on inputs of awkward shapes, each at two sizes, to show how the time grows."""

import argparse
import random
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from timing import Command, race

Calls = Callable[[int], Iterable[int]]
Shape = Callable[[Path, int], Command]


def write_callgrind(path: Path, size: int, callees: Calls, name: str, slower: bool, noise: int = 0) -> Path:
    """The last function is the culprit. `name` has {} for a function's number."""
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as file:
        file.write("# callgrind format\nevents: Ir\nfl=src/app.cpp\n")
        file.writelines(f"fn=({i}) {name.format(i)}\n1 0\n" for i in range(size))
        for i in range(size):
            cost = 100 + i % 977 + noise * (i % 3) + (100 * size if slower and i == size - 1 else 0)
            file.write(f"fn=({i})\n{i + 1} {cost}\n")
            file.writelines(
                f"cfn=({c})\ncalls={1 + c % 7} 1\n{i + 1} {600 * (size - c)}\n" for c in callees(i)
            )
    return path


def tree(size: int) -> Calls:
    return lambda i: range(4 * i + 1, min(4 * i + 5, size))


def pair(folder: Path, size: int, callees: Calls, old: str = "app::step{}(int)", new: str = "") -> Command:
    return [
        "compare",
        write_callgrind(folder / "base", size, callees, old, False),
        write_callgrind(folder / "new", size, callees, new or old, True),
    ]


def many_rules(folder: Path, size: int) -> Command:
    rules = [
        f"  - {{match: 'step{i * 97 % size}{'*' if i % 10 == 0 else ''}', fail: +5%}}"
        for i in range(size // 100)
    ]
    (folder / "rules.yml").write_text("\n".join(["version: 1", "rules:", *rules]))
    return [*pair(folder, size, tree(size)), "--rules", folder / "rules.yml"]


def many_runs(folder: Path, size: int) -> Command:
    for side in ("base", "new"):
        for run in range(size // 500):
            write_callgrind(folder / side / str(run), 2000, tree(2000), "step{}", side == "new", noise=run)
    return ["compare", folder / "base", folder / "new"]


def folded(folder: Path, size: int) -> Command:
    for side in ("base", "new"):
        draw = random.Random(side)
        with (folder / side).open("w") as file:
            for i in range(size):
                frames = [f"app::step{i >> shift}" for shift in range(16, -1, -2)]
                file.write(f"{';'.join(frames)} {draw.randint(1, 9)}\n")
    return ["compare", folder / "base", folder / "new"]


def lcov(folder: Path, size: int) -> Command:
    for side, factor in (("base", 100), ("new", 103)):
        with (folder / side).open("w") as file:
            for unit in range(size // 100):
                file.write(f"SF:/src/unit{unit}.c\n")
                for i in range(100):
                    file.write(f"FN:{10 * i + 1},step{unit}_{i}\nFNDA:{factor * (i + 1)},step{unit}_{i}\n")
                    file.writelines(f"DA:{10 * i + k},{factor * (i + 1) * k}\n" for k in range(1, 9))
                file.write("end_of_record\n")
    return ["compare", folder / "base", folder / "new"]


def in_format(name: str) -> Shape:
    return lambda folder, size: [*pair(folder, size, tree(size)), "--format", name]


SHAPES: dict[str, Shape] = {
    "a call tree": lambda folder, size: pair(folder, size, tree(size)),
    "every function renamed": lambda folder, size: pair(folder, size, tree(size), new="lib::phase{}(long)"),
    "one call chain": lambda folder, size: pair(folder, size, lambda i: range(i + 1, min(i + 2, size))),
    "one cycle": lambda folder, size: pair(folder, size, lambda i: [(i + 1) % size]),
    "one caller of all, renamed": lambda folder, size: pair(
        folder, size, lambda i: range(1, size * (i == 0)), new="phase{}"
    ),
    "a rule for each 100 functions": many_rules,
    "a run a side for each 500 (of 2,000 functions)": many_runs,
    "a 10 KB name for each 100": lambda folder, size: pair(
        folder, size // 100, tree(size // 100), "step{}<" + "box<int>, " * 1000 + "int>()"
    ),
    "folded stacks": folded,
    "LCOV, every count changed": lcov,
    "show": lambda folder, size: ["show", pair(folder, size, tree(size))[1]],
    **{f"{name} report": in_format(name) for name in ("markdown", "junit", "sarif", "json", "html")},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profgate", type=Path)
    parser.add_argument("--size", type=int, default=100_000, help="functions; also timed at a tenth of this")
    parser.add_argument("--only", default="", help="only the shapes whose name holds this text")
    args = parser.parse_args()
    for label, shape in SHAPES.items():
        if args.only in label:
            with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
                commands = shape(Path(small), args.size // 10), shape(Path(large), args.size)
                tenth, whole = race(*([[args.profgate, *command]] for command in commands))
            growth = whole.seconds / tenth.seconds
            print(
                f"{label}: {whole.seconds:.2f} s, {whole.megabytes:.0f} MB, {growth:.1f} times a tenth",
                flush=True,
            )


if __name__ == "__main__":
    main()
