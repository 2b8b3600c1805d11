"""Times commands for the benchmarks."""

import os
import statistics
import subprocess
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
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"failed: {' '.join(map(str, command[:8]))}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def race(*entrants: Sequence[Command]) -> list[Cost]:
    """Each entrant is commands run one after another. They take turns; a slow one runs only once."""
    rounds: list[list[Cost]] = [[] for _ in entrants]
    for _ in range(ROUNDS):
        for commands, costs in zip(entrants, rounds, strict=True):
            if not costs or costs[0].seconds < SLOW_SECONDS:
                parts = [run_once(command) for command in commands]
                costs.append(Cost(sum(p.seconds for p in parts), max(p.megabytes for p in parts)))
    return [
        Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs)) for costs in rounds
    ]
