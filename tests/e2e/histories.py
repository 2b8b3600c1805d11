"""Makes history stores from made-up costs."""

import datetime
import hashlib
import os
import random
import subprocess
from pathlib import Path

from support import as_json, profgate

COSTS = {"parse(char const*)": 500_000, "render(int)": 300_000, "emit()": 200_000}


def commit(night):
    return hashlib.sha1(str(night).encode()).hexdigest()


def day(night):
    return str(datetime.date(2026, 1, 1) + datetime.timedelta(days=night))


def counted(costs):
    """A callgrind profile, whose costs are exact."""
    lines = ["# callgrind format", "events: Ir", "fl=app.cpp", "fn=main", "1 0"]
    lines += [f"cfn={name}\ncalls=10 1\n1 {round(cost)}" for name, cost in costs.items()]
    lines += [f"fn={name}\n1 {round(cost)}" for name, cost in costs.items()]
    return "\n".join(lines) + "\n"


def sampled(costs, seed):
    """Folded stacks, with the noise of counting samples."""
    rng = random.Random(seed)
    return "".join(f"main;{name} {max(1, round(rng.gauss(n, n**0.5)))}\n" for name, n in costs.items())


def add(night, profile, *options):
    Path("profile").write_text(profile)
    label = ["--commit", commit(night), "--date", day(night)]
    return profgate("history", "add", "profile", "--store", "store", *label, *options)


def add_counts(nights, first=0, *options):
    """Each night is the costs that differ from COSTS; None removes a function."""
    for night, changes in enumerate(nights, first):
        costs = {name: cost for name, cost in {**COSTS, **changes}.items() if cost is not None}
        add(night, counted(costs), *options)


def large_program(seed=1, functions=1500):
    """Large enough for its runs to share a base file."""
    rng = random.Random(seed)
    return {f"f{rng.randbytes(60).hex()}()": 1000 for _ in range(functions)}


def git(*arguments, **environment):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.check_output(command, text=True, env={**os.environ, **environment}).strip()


def listed():
    return as_json("history", "list", "--store", "store")["runs"]


def stored_files():
    return sorted(path for path in Path("store").rglob("*") if path.is_file())


def trend(*options, source="store", status=0):
    return as_json("trend", source, *options, status=status)


def steps(result):
    """Each series that has change points, with their indexes and statuses."""
    found = {s["name"]: [(p["index"], p["status"]) for p in s["change_points"]] for s in result["series"]}
    return {name: points for name, points in found.items() if points}
