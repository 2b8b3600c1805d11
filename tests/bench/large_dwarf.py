#!/usr/bin/env python3
"""Measures what debug information for code that never runs adds to `record`.

One C++ program is linked with more and more copies of its own object file, which nothing calls.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from counter_speed import HERE, cpu_seconds, peak_megabytes, recorded


def debug_megabytes(file: Path) -> float:
    sections = subprocess.run(["size", "-A", file], check=True, capture_output=True, text=True).stdout
    return sum(int(row.split()[1]) for row in sections.splitlines() if row.startswith(".debug")) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profgate", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[0, 150, 1500])
    arguments = parser.parse_args()
    print("| DWARF, MB | Executable, MB | CPU time, s | Memory, MB |\n|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        used, idle, app = folder / "used.o", folder / "idle.o", folder / "app"
        subprocess.run(
            ["g++", "-O2", "-g", "-fno-gnu-unique", "-c", HERE / "programs/containers.cpp", "-o", used],
            check=True,
        )
        # With its symbols local, and out of their groups, the linker keeps every copy.
        subprocess.run(["objcopy", "--keep-global-symbol=none", "-R", ".group", used, idle], check=True)
        for copies in arguments.copies:
            subprocess.run(["g++", *[idle] * copies, used, "-o", app], check=True)
            command = recorded(arguments.profgate.resolve(), [app])
            print(
                f"| {debug_megabytes(app):.0f} | {app.stat().st_size / 1e6:.0f} |",
                f"{cpu_seconds(command, folder, rounds=3):.2f} | {peak_megabytes(command, folder):.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
