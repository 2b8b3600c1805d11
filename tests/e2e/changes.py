"""Edits, builds and profiles the small programs in tests/data/changes."""

import shutil
import subprocess
from pathlib import Path

from support import DATA, profgate

FLAGS = {
    "gcov-O0": ["-O0", "--coverage"],
    "gcov-O2": ["-O2", "--coverage"],
    "callgrind": ["-O2", "-g"],
    "count": ["-O2", "-g"],
}


def write_program(name, folder, edits=()):
    """An edit is (old, new) for all files, or (file, old, new); with no `old`, it makes the file."""
    shutil.copytree(DATA / "changes" / name, folder)
    for *file, old, new in edits:
        if old is None:
            (folder / file[0]).write_text(new)
            continue
        paths = [path for path in sorted(folder.glob(file[0] if file else "*")) if old in path.read_text()]
        assert paths, f"nothing to edit: {old}"
        for path in paths:
            path.write_text(path.read_text().replace(old, new))
    return Path(folder)


def profile(source, mode):
    """Build in `source`/out, run once, and return that folder."""
    out = source / "out"
    out.mkdir()
    subprocess.run(["g++", *FLAGS[mode], *sorted(source.glob("*.cpp")), "-o", "app"], cwd=out, check=True)
    if mode == "count":
        profgate("record", "--tool", "count", "--runs", 1, "-o", "app.snapshot", "--", "./app", cwd=out)
        return out
    runner = ["valgrind", "-q", "--tool=callgrind"] if mode == "callgrind" else []
    subprocess.run([*runner, "./app"], cwd=out, check=True)
    return out


def failing(result):
    return [finding for finding in result["findings"] if finding["status"] == "fail"]


def short(function):
    """The name without parameters, template arguments and scope."""
    return (function or "").split("(")[0].split("<")[0].split("::")[-1]
