"""Times commands for the benchmarks."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
ROUNDS = 5
SLOW_SECONDS = 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run_once(command: Command) -> Cost:
    # A process inherits its parent's peak memory, so a small parent, GNU time, starts the command.
    with tempfile.NamedTemporaryFile("r") as peak:
        timed: Command = ["time", "--quiet", "--format=%M", f"--output={peak.name}", *command]
        start = time.perf_counter()
        done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
        seconds = time.perf_counter() - start
        if done.returncode not in (0, 1):
            raise SystemExit(f"failed: {' '.join(map(str, command[:8]))}")
        return Cost(seconds, int(peak.read()) / 1024)


def race(*entrants: Sequence[Command], rounds: int = ROUNDS) -> list[Cost]:
    """Each entrant is commands run one after another. They take turns; a slow one runs only once."""
    measured: list[list[Cost]] = [[] for _ in entrants]
    for _ in range(rounds):
        for commands, costs in zip(entrants, measured, strict=True):
            if not costs or costs[0].seconds < SLOW_SECONDS:
                parts = [run_once(command) for command in commands]
                costs.append(Cost(sum(p.seconds for p in parts), max(p.megabytes for p in parts)))
    return [
        Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))
        for costs in measured
    ]
