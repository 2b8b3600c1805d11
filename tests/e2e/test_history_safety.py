"""No order of adding, pruning, killing and merging loses a run or moves the pin."""

import os
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from histories import (
    add,
    add_counts,
    commit,
    counted,
    day,
    git,
    large_program,
    listed,
    sampled,
    stored_files,
    trend,
)
from support import BINARY, as_json, profgate, refusal

pytestmark = pytest.mark.measuring


def night_of(program, night):
    return counted({name: cost + night for name, cost in program.items()})


def commit_all(clone):
    git("-C", clone, "add", "-A")
    git("-C", clone, "commit", "-q", "--allow-empty", "-m", "runs")


def test_pruning_one_clone_spares_what_a_run_in_another_needs():
    program = large_program()
    git("init", "-q", "-b", "main")
    add(0, night_of(program, 0))
    commit_all(".")
    git("clone", "-q", ".", "../other-" + Path.cwd().name)
    other = Path("../other-" + Path.cwd().name)
    profgate("history", "prune", "--store", "store", "--before", day(9))
    commit_all(".")
    profgate("history", "add", "profile", "--store", other / "store", "--commit", commit(30), "--tag", "v1")
    commit_all(other)
    git("-C", other, "pull", "-q", "--no-rebase", "--no-edit")
    assert as_json("compare", "--store", other / "store", "v1", "profile")["verdict"] == "pass"


def test_clones_that_prune_and_add_alike_merge_without_a_conflict():
    program = dict(list(large_program().items())[:100])
    git("init", "-q", "-b", "main")
    add(0, counted(program))
    commit_all(".")
    for branch, night in (("left", 1), ("right", 2)):
        git("checkout", "-q", "-b", branch, "main")
        add(night, counted(program))
        profgate("history", "prune", "--store", "store", "--keep", 1)
        commit_all(".")
    git("merge", "-q", "--no-edit", "left")
    assert [run["commit"] for run in listed()] == [commit(1), commit(2)]


def test_prune_removes_old_drafts_and_the_next_run_uses_a_base_that_was_left():
    program = large_program()
    add(0, night_of(program, 0))
    (run,) = Path("store").rglob("*.run")
    stale, fresh = run.with_name(".profgate-00000001.tmp"), run.with_name(".profgate-00000002.tmp")
    shutil.copy(run, fresh)
    run.rename(stale)
    os.utime(stale, (0, 0))
    add(1, night_of(program, 1))
    profgate("history", "prune", "--store", "store", "--keep", 1)
    assert sorted(path.suffix for path in stored_files()) == [".base", ".run", ".tmp"]
    assert fresh.exists()


@pytest.mark.parametrize("since", [commit(1)[:8], day(1)])
def test_prune_keeps_the_pinned_run(since):
    add_counts([{}] * 5)
    Path(".profgate.yml").write_text(f"version: 1\ntrend: {{since: '{since}'}}\n")
    profgate("history", "prune", "--store", "store", "--keep", 1)
    assert [run["commit"] for run in listed()] == [commit(1), commit(4)]
    assert trend()["warnings"] == []


def test_prune_deletes_nothing_while_it_cannot_find_the_pin():
    add_counts([{}] * 2)
    assert "'v1'" in refusal("history", "prune", "--store", "store", "--keep", 1, "--since", "v1")
    assert len(listed()) == 2


def test_prune_keeps_the_runs_that_make_a_noisy_pinned_level():
    for night in range(16):
        add(night, sampled({"work": 50_000 + 500 * night}, night))
    level = trend("--since", day(1), status=(0, 1))["series"][0]["pinned_level"]
    profgate("history", "prune", "--store", "store", "--keep", 7, "--since", day(1))
    assert trend("--since", day(1), status=(0, 1))["series"][0]["pinned_level"] == level


def test_a_pin_that_was_pruned_without_the_rules_is_reported():
    add_counts([{}] * 4)
    profgate("history", "prune", "--store", "store", "--keep", 2)
    (warning,) = trend("--since", day(0))["warnings"]
    assert f"the pin `{day(0)}` has no run" in warning
    assert commit(2)[:7] in warning


class Clones:
    """Two clones of one store, and the runs that no prune was entitled to delete."""

    def __init__(self, rng):
        self.rng = rng
        self.programs = [large_program(seed, 600) for seed in (1, 2)]
        self.totals = {}
        self.kept = {0}
        self.night = 0
        self.horizon = 0
        Path(".profgate.yml").write_text(f"version: 1\ntrend: {{since: '{commit(0)}'}}\n")
        git("init", "-q", "-b", "main", "a")
        assert self.start_add("a", tagged=False).wait() == 0
        commit_all("a")
        git("clone", "-q", "a", "b")

    def start(self, clone, *arguments):
        command = [BINARY, "history", *map(str, arguments), "--store", f"{clone}/store"]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL)

    def start_add(self, clone, tagged):
        """The program is rewritten half way, so that new base files are needed."""
        night, self.night = self.night, self.night + 1
        program = self.programs[night >= 12]
        Path(f"night{night}").write_text(night_of(program, night))
        self.totals[night] = sum(program.values()) + night * len(program)
        tag = ["--tag", f"v{night}"] if tagged else []
        return self.start(
            clone, "add", f"night{night}", "--commit", commit(night), "--date", day(night), *tag
        )

    def round(self):
        """Start some jobs at once, and kill some of them. Returns the nights that were added for certain."""
        jobs = []
        for _ in range(4):
            clone = self.rng.choice("ab")
            if self.rng.random() < 0.35:
                self.horizon = self.night
                jobs.append((None, self.start(clone, "prune", "--before", day(self.horizon))))
            else:
                tagged = self.rng.random() < 0.4
                jobs.append(((self.night, tagged), self.start_add(clone, tagged)))
        time.sleep(self.rng.uniform(0, 0.1))
        victim = self.rng.choice(jobs)[1]
        victim.kill()
        added = []
        for run, job in jobs:
            assert job.wait() == 0 or job is victim
            added += [run] if run and job.returncode == 0 else []
        self.kept |= {night for night, tagged in added if tagged}
        return {night for night, _ in added}

    def merge(self, into, other):
        commit_all(into)
        commit_all(other)
        git("-C", into, "pull", "-q", "--no-rebase", "--no-edit", f"../{other}", "main")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("PROFGATE_STORE_SEEDS", "2"))))
def test_random_adds_prunes_kills_and_merges_lose_nothing(seed):
    rng = random.Random(seed)
    clones = Clones(rng)
    added = set()
    for _ in range(10):
        added |= clones.round()
        if rng.random() < 0.5:
            clones.merge(*rng.sample("ab", 2))
    clones.merge("a", "b")
    assert as_json("history", "list", "--store", "a/store")["damaged"] == []
    Path(".profgate.yml").write_text(f"version: 1\ntrend: {{since: '{commit(0)}', recent_runs: 1}}\n")
    result = trend(source="a/store", status=(0, 1))
    (workload,) = result["workloads"]
    found = dict(zip((run["commit"] for run in workload["runs"]), result["series"][0]["values"], strict=True))
    assert found.items() <= {commit(night): total for night, total in clones.totals.items()}.items()
    assert {
        commit(night) for night in clones.kept | {n for n in added if n >= clones.horizon}
    } <= found.keys()
    assert workload["runs"][workload["pinned_index"]]["commit"] == commit(0)
