#!/usr/bin/env python3
"""Times `profgate bisect` over twenty commits of the example program, builds included.

One commit is the example's regression and one its refactoring. Each of the others edits a source file or a
header, so that every step has something to build.
"""

import argparse
import json
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/wordindex"
COMMITS = 20


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-c", "user.name=Example", "-c", "user.email=example@example.com", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def make_history(folder: Path, regression: int) -> list[str]:
    """The good commit, and those after it."""
    shutil.copytree(EXAMPLE, folder)
    git(folder, "init")
    git(folder, "add", ".")
    sources = sorted((folder / "src").iterdir())
    patches = {regression % COMMITS + 1: "refactoring.patch", regression: "regression.patch"}
    commits = []
    for number in range(COMMITS + 1):
        if number in patches:
            git(folder, "apply", "-C1", patches[number])
        elif number > 0:
            source = sources[number % len(sources)]
            source.write_text(f"// Revision {number}.\n{source.read_text()}")
        git(folder, "commit", "--all", "--message", f"Commit {number}")
        commits.append(git(folder, "rev-parse", "HEAD"))
    return commits


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profgate", type=Path)
    parser.add_argument("--at", type=int, nargs="+", default=[3, 13, 20], help="where the regression is")
    options = parser.parse_args()
    print("| Regression in commit | Found | Comparisons | Elapsed | CPU time |\n|--:|---|--:|--:|--:|")
    for regression in options.at:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "wordindex")
            commits = make_history(folder, regression)
            command = [options.profgate.resolve(), "bisect", "--good", commits[0], "--build", "make"]
            command += ["--format", "json", "--", "./wordindex"]
            start, cpu_before = time.perf_counter(), cpu_seconds_of_children()
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            elapsed, cpu = time.perf_counter() - start, cpu_seconds_of_children() - cpu_before
        if done.returncode != 1:
            raise SystemExit(done.stderr)
        found = "yes" if json.loads(done.stdout)["commit"] == commits[regression] else "NO"
        print(
            f"| {regression} | {found} | {done.stderr.count(' against ')} | {elapsed:.1f} s | {cpu:.1f} s |"
        )


if __name__ == "__main__":
    main()
