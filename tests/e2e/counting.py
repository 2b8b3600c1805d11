"""Runs a program under the built-in counter, and reads its profile."""

from pathlib import Path

from support import as_json, profgate


def count(*command, options=(), tool="count", **keywords):
    snapshot = Path("counted.snapshot").resolve()
    profgate("record", "--tool", tool, "--runs", 1, "-o", snapshot, *options, "--", *command, **keywords)
    return as_json("show", snapshot)


def by_name(shown):
    return {function["name"]: function for function in shown["functions"]}


def whole(shown, metric="instructions"):
    return next(m["sum"] for m in shown["metrics"] if m["name"] == metric)
