#!/usr/bin/env python3
"""Profile real, template-heavy C++ with DWARF: GoogleMock's tests of its container matchers.

OUT_DIR gets the layout of make_large.py. Both sides are one build; `new` runs the tests twice.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

SOURCES = [
    "googletest/src/gtest-all.cc",
    "googlemock/src/gmock-all.cc",
    "googlemock/src/gmock_main.cc",
    "googlemock/test/gmock-matchers-containers_test.cc",
]
INCLUDES = ["googletest", "googletest/include", "googlemock", "googlemock/include"]


def record(work: Path, side: Path, repeats: int) -> None:
    subprocess.run(
        ["./app", f"--gtest_repeat={repeats}", "--gtest_filter=-*Death*"],
        cwd=work,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    for kind, patterns in (("gmon", ("app", "gmon.out")), ("gcov", ("*.gcno", "*.gcda"))):
        (side / kind).mkdir(parents=True, exist_ok=True)
        for pattern in patterns:
            for path in work.glob(pattern):
                shutil.copy(path, side / kind)
    for counts in work.glob("*.gcda"):
        counts.unlink()
    with (side / "gprof.txt").open("w") as report:
        subprocess.run(["gprof", "-b", "app", "gmon.out"], cwd=work, stdout=report, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--source", type=Path, default=Path("/usr/src/googletest"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        flags = ["-O0", "-g", "-pg", "--coverage", *(f"-I{args.source / folder}" for folder in INCLUDES)]
        sources = [args.source / source for source in SOURCES]
        subprocess.run(["g++", *flags, *sources, "-o", "app"], cwd=work, check=True)
        record(Path(work), args.out / "base", 1)
        record(Path(work), args.out / "new", 2)


if __name__ == "__main__":
    main()
