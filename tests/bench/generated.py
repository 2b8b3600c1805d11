"""Writes profiles of any size in each format. With `slower`, one function or all of them cost more."""

import gzip
import json
import random
import struct
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

Calls = Callable[[int], Iterable[int]]
Writer = Callable[[Path, int, bool], None]
PER_UNIT = 100


def write_callgrind(path: Path, size: int, callees: Calls, name: str, slower: bool, noise: int = 0) -> Path:
    """The last function is the culprit. `name` has {} for a function's number."""
    path.parent.mkdir(parents=True, exist_ok=True)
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


def stacks(size: int, slower: bool) -> Iterator[tuple[list[int], int]]:
    """Each stack's function numbers, outermost first, and its samples."""
    draw = random.Random(slower)
    for i in range(size):
        yield [i >> shift for shift in range(16, -1, -2)], draw.randint(1, 9)


def write_folded(path: Path, size: int, slower: bool) -> None:
    with path.open("w") as file:
        for frames, samples in stacks(size, slower):
            file.write(f"{';'.join(f'app::step{frame}' for frame in frames)} {samples}\n")


def write_perf_script(path: Path, size: int, slower: bool) -> None:
    with path.open("w") as file:
        for frames, samples in stacks(size, slower):
            file.write(f"app 4721 9103.264101: {250_000 * samples} cpu-clock:\n")
            file.writelines(f"\t{64 * f:x} app::step{f}+0x19 (/opt/app/bin/app)\n" for f in reversed(frames))
            file.write("\n")


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def write_pprof(path: Path, size: int, slower: bool) -> None:
    parts = [field(1, field(1, 1) + field(2, 2)), *(field(6, text) for text in (b"", b"samples", b"count"))]
    ids = [varint(i + 1) for i in range(size)]
    for i, (frames, samples) in enumerate(stacks(size, slower)):
        parts += [
            field(2, field(1, b"".join(ids[frame] for frame in reversed(frames))) + field(2, samples)),
            field(4, field(1, i + 1) + field(4, field(1, i + 1) + field(2, 10))),
            field(5, field(1, i + 1) + field(2, i + 3)),
            field(6, f"app::step{i}".encode()),
        ]
    path.write_bytes(gzip.compress(b"".join(parts), compresslevel=1))


def counted_units(size: int, slower: bool) -> Iterator[tuple[str, list[tuple[str, int, int]]]]:
    """Each source file, with its functions' names, first lines and calls. A function has eight lines."""
    factor = 103 if slower else 100
    for unit in range(size // PER_UNIT):
        yield (
            f"/src/unit{unit}.c",
            [(f"step{unit}_{i}", 10 * i + 1, factor * (i + 1)) for i in range(PER_UNIT)],
        )


def write_lcov(path: Path, size: int, slower: bool) -> None:
    with path.open("w") as file:
        for source, functions in counted_units(size, slower):
            file.write(f"SF:{source}\n")
            for name, line, calls in functions:
                file.write(f"FN:{line},{name}\nFNDA:{calls},{name}\n")
                file.writelines(f"DA:{line + k},{calls * (k + 1)}\n" for k in range(8))
            file.write("end_of_record\n")


def write_gcov_text(path: Path, size: int, slower: bool) -> None:
    with path.open("w") as file:
        for source, functions in counted_units(size, slower):
            file.write(f"        -:    0:Source:{source}\n")
            for name, line, calls in functions:
                file.write(f"function {name} called {calls} returned 100% blocks executed 100%\n")
                file.writelines(f"{calls * (k + 1):9}:{line + k:5}:  x = x * 33 + i;\n" for k in range(8))


def write_gcov_json(path: Path, size: int, slower: bool) -> None:
    with path.open("w") as file:
        for source, functions in counted_units(size, slower):
            listed = [
                {"name": name, "start_line": line, "end_line": line + 7, "execution_count": calls}
                for name, line, calls in functions
            ]
            lines = [
                {"line_number": line + k, "count": calls * (k + 1), "function_name": name}
                for name, line, calls in functions
                for k in range(8)
            ]
            unit = {"file": source, "functions": listed, "lines": lines}
            file.write(json.dumps({"format_version": "1", "gcc_version": "12.2.0", "files": [unit]}) + "\n")


def write_monout(path: Path, size: int, slower: bool) -> None:
    with path.open("wb") as file:
        for i in range(size):
            microseconds = 100 + i % 977 + (100 * size if slower and i == size - 1 else 0)
            file.write(f"step{i:07}\0".encode() + struct.pack(">3I", 1 + i % 7, microseconds, microseconds))


WRITERS: dict[str, Writer] = {
    "folded stacks": write_folded,
    "perf script": write_perf_script,
    "pprof": write_pprof,
    "LCOV": write_lcov,
    "gcov's text": write_gcov_text,
    "gcov's JSON": write_gcov_json,
    "mon.out": write_monout,
}
