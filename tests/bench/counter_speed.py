#!/usr/bin/env python3
"""Measures how much slower real programs run under the counter, and under callgrind.

Every figure is CPU time. The counter's is that of `profgate record --tool count`, less the one native run
that it makes, so it includes translating the code, reading symbols and writing the snapshot.
"""

import argparse
import json
import random
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from timing import Command

HERE = Path(__file__).resolve().parent

PERL = """my %n; while (<>) { $n{lc $_}++ for /(\\w+)/g; s/([aeiou]+)/\\u$1/g }
print scalar(sort { $n{$b} <=> $n{$a} or $a cmp $b } keys %n) // ''"""
PYTHON = """import difflib, json, sys
lines = open(sys.argv[1]).read().splitlines()[:3000]
rows = [{"line": line, "like": difflib.SequenceMatcher(None, line, lines[0]).ratio()} for line in lines]
print(len(json.dumps(sorted(rows, key=lambda row: row["like"]), indent=1)))"""
SQL = """create table t as select value as id, value * 7919 % 100003 as k, hex(value * value) as text
from generate_series(1, 400000); create index by_k on t(k);
select count(*), max(b.text) from t a join t b on a.k = b.id group by a.k % 100 order by 2 limit 1"""
AWK = "{ for (i = 1; i <= NF; i++) { n[$i]++; size += length($i) } } END { print size }"
JQ = 'group_by(.kind) | map({kind: .[0].kind, words: map(.text | split(" ") | length) | add}) | length'
LUA = """local n, rows = {}, {}
for line in io.lines("short.txt") do
  for word in line:gmatch("%a+") do n[word] = (n[word] or 0) + 1 end
  rows[#rows + 1] = {text = line:upper():gsub("[AEIOU]+", string.lower), size = #line}
end
table.sort(rows, function(a, b) return a.size < b.size or a.size == b.size and a.text < b.text end)
print(#rows)"""
RUBY = """rows = File.readlines("short.txt").map(&:split)
p rows.flatten.tally.sort_by { |word, n| [-n, word] }.size, rows.group_by { |row| row.sum(&:size) }.size"""
TCL = """foreach line [split [read [open short.txt]] \n] {
  foreach word [lsort $line] { dict incr n [string toupper $word] } }
puts [llength [lsort -stride 2 -index 1 -integer $n]]"""


def write_inputs(folder: Path) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(2, 9))) for _ in range(20000)]
    lines = [" ".join(words[int(20000 ** chance.random()) - 1] for _ in range(12)) for _ in range(400000)]
    (folder / "long.txt").write_text("\n".join(lines))
    (folder / "short.txt").write_text("\n".join(lines[:40000]))
    (folder / "words.tcl").write_text(TCL)
    (folder / "rows.json").write_text(
        json.dumps([{"kind": i % 97, "text": t} for i, t in enumerate(lines[:100000])])
    )
    subprocess.run(
        ["g++", "-O2", "-g", HERE / "programs/containers.cpp", "-o", folder / "containers"], check=True
    )


def held_out_workloads() -> dict[str, Command]:
    """The counter was never profiled on these. Tune it on the others."""
    return {
        "lua5.4": ["lua5.4", "-e", LUA],
        "ruby": ["ruby", "-e", RUBY],
        "tclsh": ["tclsh", "words.tcl"],
        "gawk": ["gawk", AWK, "short.txt", "short.txt", "short.txt"],
        "sed": ["sed", "-E", r"s/([a-z]+) ([a-z]+)/\2 \1/g", "short.txt"],
        "zstd": ["zstd", "-c", "-7", "--single-thread", "long.txt"],
        "brotli": ["brotli", "-c", "-q", "3", "long.txt"],
        "pigz, 2 threads": ["pigz", "-c", "-3", "-p2", "long.txt"],
        "lbzip2, 2 threads": ["lbzip2", "-c", "-n2", "short.txt", "short.txt", "short.txt"],
        "clang++": ["clang++-19", "-O2", "-S", "-o", "/dev/null", HERE / "programs/containers.cpp"],
        "clang-format": ["clang-format-19", "--style=LLVM", *[HERE / "programs/containers.cpp"] * 100],
    }


def workloads() -> dict[str, Command]:
    return {
        "perl": ["perl", "-e", PERL, "short.txt"],
        "python3": ["/usr/bin/python3", "-c", PYTHON, "short.txt"],
        "mawk": ["mawk", AWK, "long.txt"],
        "jq": ["jq", JQ, "rows.json"],
        "sqlite3": ["sqlite3", ":memory:", SQL],
        "gzip": ["gzip", "-c", "long.txt"],
        "bzip2": ["bzip2", "-c", "short.txt", "short.txt", "short.txt"],
        "xz, 2 threads": ["xz", "-c", "-2", "-T2", "--block-size=1MiB", "short.txt", "short.txt"],
        "sort, 2 threads": ["sort", "--parallel=2", "-k2", "long.txt"],
        "g++": ["g++", "-O2", "-S", "-o", "/dev/null", HERE / "programs/containers.cpp"],
        "C++ containers": ["./containers"],
    }


def cpu_seconds(command: Command, folder: Path, rounds: int) -> float:
    def children() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def once() -> float:
        before = children()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return children() - before

    return min(once() for _ in range(rounds))


def recorded(profgate: Path, command: Command) -> Command:
    """One native run and one counted. Without --whole, a third may test for a timed loop."""
    return [profgate, "record", "--whole", "--tool", "count", "--runs", "1", "-o", "out", "--", *command]


def measure(profgate: Path, command: Command, folder: Path, rounds: int, callgrind: bool) -> list[float]:
    native = cpu_seconds(command, folder, rounds)
    counted = cpu_seconds(recorded(profgate, command), folder, rounds) - native
    if not callgrind:
        return [native, counted / native]
    under = ["valgrind", "--tool=callgrind", "--trace-children=yes", "--callgrind-out-file=/dev/null"]
    slow = cpu_seconds([*under, *command], folder, 1)
    return [native, counted / native, slow / native, slow / counted]


def peak_megabytes(command: Command, folder: Path) -> float:
    """Of the command's processes together. A page that several of them share counts once."""

    def kilobytes(process: str) -> int:
        try:
            own = re.search(r"^Pss: *(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text(), re.MULTILINE)
            lists = Path(f"/proc/{process}/task").glob("*/children")
            children = [child for path in lists for child in path.read_text().split()]
        except OSError:
            return 0
        return (int(own[1]) if own else 0) + sum(map(kilobytes, children))

    peak = 0
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as running:
        while running.poll() is None:
            peak = max(peak, kilobytes(str(running.pid)))
            time.sleep(0.05)
    return peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profgate", type=Path)
    parser.add_argument("programs", nargs="*", help="default: all that are installed")
    parser.add_argument("--held-out", action="store_true", help="the programs that it was not tuned to")
    parser.add_argument(
        "--rounds", type=int, default=3, help="take the best of this many runs; callgrind runs once"
    )
    parser.add_argument(
        "--callgrind", action="store_true", help="also run callgrind, which takes some minutes"
    )
    arguments = parser.parse_args()
    profgate = arguments.profgate.resolve()
    headings = ["Native, s", "Counted / native", "callgrind / native", "callgrind / counted"]
    headings = headings if arguments.callgrind else headings[:2]
    print("| Program |", " | ".join(headings), "|\n|---|" + "--:|" * len(headings))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        rows = []
        for program, command in (held_out_workloads() if arguments.held_out else workloads()).items():
            installed = shutil.which(command[0]) or (folder / command[0]).exists()
            if installed and program in (arguments.programs or [program]):
                rows.append(measure(profgate, command, folder, arguments.rounds, arguments.callgrind))
                print(f"| {program} |", " | ".join(f"{figure:.2f}" for figure in rows[-1]), "|", flush=True)
        means = (f"{statistics.geometric_mean(column):.2f}" for column in zip(*rows, strict=True))
        print("| Geometric mean |", " | ".join(means), "|")
        trivial = cpu_seconds(recorded(profgate, ["true"]), folder, rounds=20)
        print(f"\nAll of `profgate record -- true`: {1000 * trivial:.0f} ms")
        if "g++" in (arguments.programs or ["g++"]) and not arguments.held_out:
            compiler = workloads()["g++"]
            peaks = [peak_megabytes(command, folder) for command in (compiler, recorded(profgate, compiler))]
            print(f"Peak memory of g++: {peaks[0]:.0f} MB natively, {peaks[1]:.0f} MB with all of profgate")


if __name__ == "__main__":
    main()
