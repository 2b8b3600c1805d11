"""Shared by the tests of the gcov and callgrind readers."""

import subprocess
from pathlib import Path

from support import DATA, as_json

GCOV = DATA / "gcov"


def raw(path):
    return as_json("show", path, "--raw")


def rows(profile):
    return {function["symbol"]: function for function in profile["functions"]}


def costs(profile, metric):
    return {symbol: function["self"][metric] for symbol, function in rows(profile).items()}


def warned(profile, words):
    return any(words in warning for warning in profile["warnings"])


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def shell(command):
    """Compile or run a test program."""
    subprocess.run(command, shell=True, check=True, capture_output=True)
