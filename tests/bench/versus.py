#!/usr/bin/env python3
"""Time a whole `profgate compare` beside the stock tool merely reading the same two profiles.

Each FOLDER comes from make_large.py or make_googletest.py, and the pprof files from make_pprof.py.
Figures are medians of wall time, and peak memory.
"""

import argparse
import json
import subprocess
from collections.abc import Callable
from pathlib import Path

from timing import Command, race

# The profile inside each side, and how the stock tool reads it.
KINDS: dict[str, tuple[str, Callable[[Path], Command]]] = {
    "gmon": ("gmon", lambda path: ["gprof", "-b", path / "app", path / "gmon.out"]),
    "gcov": ("gcov", lambda path: ["gcov", "-n", *sorted(path.glob("*.gcda"))]),
    "text": ("gprof.txt", lambda path: ["awk", "{n += NF} END {print n}", path]),
}


def check_culprit(command: Command, culprit: str) -> None:
    result = json.loads(subprocess.run([*command, "--format", "json"], capture_output=True).stdout)
    blamed = [f["function"] or "" for f in result["findings"] if f["status"] == "fail"]
    if not blamed or blamed[0].split("(")[0] != culprit:
        raise SystemExit(f"expected {culprit} first, got {blamed[:1]}")


def report(label: str, command: Command, stock: list[Command]) -> None:
    ours, theirs = race([command], stock)
    print(
        f"{label}: {ours.seconds:.3f} s, {ours.megabytes:.0f} MB; {stock[0][0]}: {theirs.seconds:.2f} s, "
        f"{theirs.megabytes:.0f} MB; {theirs.seconds / ours.seconds:.1f} times as fast",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profgate", type=Path)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="*")
    parser.add_argument("--kind", choices=list(KINDS), action="append", help="default: all")
    parser.add_argument("--callgrind", metavar="FILE", type=Path, nargs=2, help="also time these two files")
    parser.add_argument("--pprof", metavar="FILE", type=Path, nargs=2, help="the same; needs `go` on PATH")
    args = parser.parse_args()
    for folder in args.folders:
        for kind in args.kind or KINDS:
            name, stock = KINDS[kind]
            sides = [folder.resolve() / side / name for side in ("base", "new")]
            command = [args.profgate, "compare", *sides]
            if (
                kind == "gcov" and (folder / "culprit.txt").exists()
            ):  # One short sampled run need not prove it.
                check_culprit(command, (folder / "culprit.txt").read_text().strip())
            report(f"{folder.name} {kind}", command, [stock(side) for side in sides])
    if args.callgrind:
        annotate: list[Command] = [["callgrind_annotate", "--auto=no", file] for file in args.callgrind]
        report("callgrind", [args.profgate, "compare", *args.callgrind], annotate)
    if args.pprof:
        base, new = args.pprof
        diff: Command = ["go", "tool", "pprof", "-top", "-diff_base", base, new]
        subprocess.run(diff, capture_output=True, check=True)  # The first use builds the tool.
        report("pprof", [args.profgate, "compare", base, new], [diff])


if __name__ == "__main__":
    main()
