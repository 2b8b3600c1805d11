#!/usr/bin/env python3
"""Build and profile a generated C++ program of a chosen size, twice: `base` and `new`.

OUT_DIR/{base,new}/ each get
  gmon/app, gmon/gmon.out   a -pg build and its profile
  gprof.txt                 `gprof -b` of that profile
  gcov/*.gcno, *.gcda       a --coverage build's notes and counts
In `new`, one function does far more work; its name is in OUT_DIR/culprit.txt.
"""

import argparse
import os
import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

PER_FILE = 250
WORDS = ["parse", "scan", "merge", "index", "flush", "encode", "decode", "lookup", "emit", "fold", "visit"]


@dataclass
class Function:
    space: str
    name: str
    loops: int
    callees: list[int]


def plan(count: int, rng: random.Random) -> list[Function]:
    """Give each function a name, a loop length and callees; calls only go to higher numbers."""
    functions = []
    for i in range(count):
        callees = [c for c in (4 * i + 1, 4 * i + 2, 4 * i + 3, 4 * i + 4) if c < count]
        if callees:
            callees += [rng.randrange(count // 4 + 1, count) for _ in range(4)]
        name = f"{rng.choice(WORDS)}_{rng.choice(WORDS)}_{i}"
        loops = min(int(40 * rng.paretovariate(1.1)), 200_000)
        functions.append(Function(f"engine::unit{i // PER_FILE}", name, loops, callees))
    return functions


def signature(function: Function) -> str:
    return f"unsigned {function.name}(const Box<unsigned>& in, unsigned x)"


def source(functions: list[Function], first: int) -> str:
    own = functions[first : first + PER_FILE]
    lines = ["template <class T> struct Box { T value; T get() const { return value; } };"]
    for callee in sorted({c for f in own for c in f.callees}):
        lines.append(f"namespace {functions[callee].space} {{ {signature(functions[callee])}; }}")
    for f in own:
        lines += [
            f"namespace {f.space} {{",
            f"{signature(f)} {{",
            f"  for (int i = 0; i < {f.loops}; ++i) {{",
            "    if (i & 1) x = x * 33 + i;",
            "    else x ^= x >> 3;",
            "  }",
        ]
        lines += [f"  x += ::{functions[c].space}::{functions[c].name}(in, x);" for c in f.callees]
        lines += ["  return x + in.get();", "}", "}"]
    if first == 0:
        root = f"{own[0].space}::{own[0].name}"
        rounds = max(1, 600_000 // len(functions))
        loop = f"for (int i = 0; i < {rounds}; ++i) x = {root}({{7}}, x);"
        lines.append(f"int main() {{ volatile unsigned x = 1; {loop} }}")
    return "\n".join(lines) + "\n"


def build_and_run(functions: list[Function], work: Path, flag: str) -> None:
    """Compile the units whose text changed since the last call, link, and run the program."""
    work.mkdir(parents=True, exist_ok=True)
    units = [f"unit{first // PER_FILE}" for first in range(0, len(functions), PER_FILE)]

    def compile_unit(number: int) -> None:
        path, text = work / f"{units[number]}.cpp", source(functions, number * PER_FILE)
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
            subprocess.run(["g++", "-O0", flag, "-c", path.name], cwd=work, check=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_unit, range(len(units))))
    subprocess.run(["g++", flag, "-o", "app", *(f"{u}.o" for u in units)], cwd=work, check=True)
    for stale in work.glob("*.gcda"):
        stale.unlink()
    subprocess.run(["./app"], cwd=work, check=True)


def record(functions: list[Function], out: Path, side: str) -> None:
    build_and_run(functions, out / "work-pg", "-pg")
    build_and_run(functions, out / "work-cov", "--coverage")
    for kind, files in (
        ("gmon", [out / "work-pg/app", out / "work-pg/gmon.out"]),
        ("gcov", (out / "work-cov").glob("*.gc[dn][ao]")),
    ):
        (out / side / kind).mkdir(parents=True, exist_ok=True)
        for path in files:
            shutil.copy(path, out / side / kind)
    with open(out / side / "gprof.txt", "w") as report:
        subprocess.run(["gprof", "-b", "app", "gmon.out"], cwd=out / side / "gmon", stdout=report, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("--functions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    functions = plan(args.functions, rng)
    out = args.out.resolve()
    record(functions, out, "base")
    culprit = functions[rng.randrange(1, args.functions // 4)]
    culprit.loops += sum(f.loops for f in functions)
    record(functions, out, "new")
    (out / "culprit.txt").write_text(f"{culprit.space}::{culprit.name}\n")
    for work in ("work-pg", "work-cov"):
        shutil.rmtree(out / work)


if __name__ == "__main__":
    main()
