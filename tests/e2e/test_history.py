"""The history store: adding, listing, pruning and stored baselines."""

import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from histories import (
    COSTS,
    add,
    add_counts,
    commit,
    counted,
    day,
    large_program,
    listed,
    steps,
    stored_files,
    trend,
)
from support import DATA, as_json, profgate, refusal


def test_adding_twice_stores_one_run_even_without_a_date():
    Path("profile").write_text(counted(COSTS))
    assert profgate("history", "add", "profile", "--store", "store").stdout.startswith("added")
    assert profgate("history", "add", "profile", "--store", "store").stdout.startswith("already stored")
    assert len(stored_files()) == 1


def test_two_jobs_that_add_one_run_write_the_same_file():
    add_counts([{}])
    (first,) = stored_files()
    content = first.read_bytes()
    shutil.rmtree("store")
    add_counts([{}])
    assert [(path, path.read_bytes()) for path in stored_files()] == [(first, content)]


def test_parallel_jobs_all_land():
    Path("profile").write_text(counted(COSTS))
    command = ["history", "add", "profile", "--store", "store", "--commit"]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda night: profgate(*command, commit(night)), range(6)))
    assert {run["commit"] for run in listed()} == {commit(night) for night in range(6)}


def test_runs_of_one_date_keep_the_order_of_adding():
    Path("profile").write_text(counted(COSTS))
    for night in range(5):
        profgate("history", "add", "profile", "--store", "store", "--commit", commit(night), "--date", day(0))
    assert [run["commit"] for run in listed()] == [commit(night) for night in range(5)]


def test_commit_and_date_come_from_git(monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-14T10:00:00+01:00")
    subprocess.run(["git", "init", "-q"], check=True)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    Path("profile").write_text(counted(COSTS))
    profgate("history", "add", "profile", "--store", "store")
    assert [(run["commit"], run["date"]) for run in listed()] == [(head, "2026-03-14T09:00:00Z")]


@pytest.mark.parametrize("name", ["../../out", "/abs", "..", ".git", "a\\b\n", "x" * 500, "Größe"])
def test_names_stay_inside_the_store(name):
    Path("profile").write_text(counted(COSTS))
    profgate(
        "history", "add", "profile", "--store", "store", "--name", name, "--machine", name, "--commit", name
    )
    assert [len(path.parts) for path in stored_files()] == [4]
    assert [(run["workload"], run["machine"]) for run in listed()] == [(name, name)]


def test_a_failed_write_loses_nothing():
    add_counts([{}])
    before = stored_files()
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))}
    assert "cannot write" in refusal("history", "add", "profile", "--store", "store", **full)
    assert stored_files() == before


def test_prune_spares_tagged_runs_and_files_that_are_not_its_own():
    add_counts([{}] * 5)
    add_counts([{}], 1, "--tag", "v1")
    foreign = [Path("store/notes.txt"), stored_files()[0].with_name("20200101T000000Z-mine.run")]
    for path in foreign:
        path.write_text("mine")
    before = stored_files()
    assert profgate("history", "prune", "--store", "store", "--keep", 2, "--dry-run").stdout.count("\n") == 2
    assert stored_files() == before
    profgate("history", "prune", "--store", "store", "--keep", 2)
    assert [run["commit"] for run in listed()] == [commit(1), commit(3), commit(4)]
    profgate("history", "prune", "--store", "store", "--before", day(4))
    assert [run["tags"] for run in listed()] == [["v1"], []]
    assert all(path.exists() for path in foreign)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "add, list, prune or backfill"),
        (["list"], "--store is missing"),
        (["list", "--store", "nowhere"], "cannot read the history store"),
        (["prune", "--store", "."], "prune needs"),
        (["prune", "--store", ".", "--before", "03/04/2026"], "needs a date"),
    ],
)
def test_bad_usage(arguments, message):
    assert message in refusal("history", *arguments)


def test_large_runs_share_a_base_file_that_stays():
    program = large_program()
    for night in range(3):
        add(night, counted({f"new{night}()": 5, **dict(list(program.items())[night:])}))
    (base,) = Path("store").rglob("*.base")
    assert all(run["bytes"] < base.stat().st_size / 20 for run in listed())
    profgate("history", "prune", "--store", "store", "--keep", 1)
    assert as_json("compare", "--store", "store", commit(2), "profile")["verdict"] == "pass"
    profgate("history", "prune", "--store", "store", "--before", day(9))
    assert stored_files() == [base]


def test_a_missing_base_file_is_named_and_a_new_run_does_not_need_it():
    add(0, counted(large_program()))
    (base,) = Path("store").rglob("*.base")
    base.unlink()
    add(1, counted({**large_program(), "new()": 5}))
    assert base.name in profgate("history", "list", "--store", "store").stderr
    assert [run["commit"] for run in listed()] == [commit(1)]


def test_a_stored_baseline_gives_the_findings_of_the_original():
    add_counts([{}, {"emit()": 900_000}])
    Path("base").write_text(counted(COSTS))
    Path("new").write_text(counted({**COSTS, "render(int)": 400_000}))

    def findings(*base):
        found = as_json("compare", *base, "new", status=1)["findings"]
        return [
            (one["status"], one["function"], one["base"], one["new"], one["path"], one["lines"])
            for one in found
        ]

    assert findings("--store", "store", commit(0)[:8]) == findings("base")
    assert "has no run of commit" in refusal("compare", "--store", "store", commit(7), "new")


def test_a_version_1_store_opens():
    store = DATA / "history" / "version1"
    result = trend(source=store, status=1)
    assert steps(result)["total Ir"] == [(1, "fail")]
    assert [run["tags"] for run in result["workloads"][0]["runs"]] == [["v1.0"], []]
    Path("new").write_text(counted(COSTS))
    (total,) = as_json("compare", "--store", store, "v1.0", "new")["workloads"][0]["totals"]
    assert total["base"] == 1_000_000
    assert [one["name"] for one in result["series"] if one["workload"] == "small"][0] == "total work"


def test_a_newer_version_asks_for_an_upgrade():
    add_counts([{}])
    (path,) = stored_files()
    path.write_bytes(path.read_bytes().replace(b"history\0\2", b"history\0\3"))
    assert "newer profgate" in refusal("trend", "store")


def test_git_may_name_the_stored_baseline():
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
    for command in (["init", "-q"], [*identity, "commit", "-q", "--allow-empty", "-m", "one"], ["tag", "v1"]):
        subprocess.run(["git", *command], check=True)
    Path("profile").write_text(counted(COSTS))
    profgate("history", "add", "profile", "--store", "store")
    assert as_json("compare", "--store", "store", "v1", "profile")["verdict"] == "pass"
    assert "no run of commit 'v2'" in refusal("compare", "--store", "store", "v2", "profile")
