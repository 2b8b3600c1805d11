"""profgate history backfill."""

import pytest
from recording import files_in
from repository import MAIN, commit, extra, git, work
from support import as_json, profgate, refusal

pytestmark = pytest.mark.measuring


def arguments(commits, *options, build="make"):
    return [
        "history",
        "backfill",
        commits,
        "--store=../store",
        "--build",
        build,
        "--runs=1",
        *options,
        "--",
        "./app",
    ]


def backfill(commits, *options):
    return profgate(*arguments(commits, *options)).stdout


def stored():
    return [run["commit"] for run in as_json("history", "list", "--store=../store")["runs"]]


@pytest.fixture
def on_day(monkeypatch):
    def commit_on(day, files):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2090-03-{day:02}T12:00:00Z")
        return commit(files)

    return commit_on


def test_a_new_user_gets_a_trend_that_names_the_commit(counted_project, on_day):
    commits = [counted_project.first, *(on_day(day, {"README": str(day)}) for day in range(1, 4))]
    on_day(4, {"main.c": "not C"})
    commits.append(on_day(5, {"main.c": MAIN}))
    slow = on_day(6, {"extra.h": extra(500)})  # The Makefile does not list it.
    commits += [slow, on_day(7, {"README": "More"})]
    untouched = files_in(".")
    assert backfill("main") == "7 commits added, 0 already stored, 1 passed over\n"
    assert (stored(), files_in(".")) == (commits, untouched)
    assert slow[:7] in profgate("trend", "../store", status=(0, 1)).stdout


def test_resumes_and_builds_only_what_changed(counted_project):
    commits = [commit({"work.c": work(rounds)}) for rounds in [1001, 1002, 1003]]
    everything = f"{counted_project.first}..main"
    assert "run this again for the other 2" in backfill(everything, "--budget=1ms")
    counted_project.compiled()
    assert backfill(everything).startswith("2 commits added, 1 already stored")
    assert (stored(), counted_project.compiled()) == (commits, ["main.c", "work.c", "work.c"])
    assert backfill(everything).startswith("0 commits added, 3 already stored")
    assert backfill("main~1..main", "--name=other").startswith("1 commit added")


def test_a_step_picks_the_same_commits_as_the_range_moves_on(counted_project, on_day):
    commits = [counted_project.first, *(on_day(day, {"README": str(day)}) for day in range(1, 8))]
    backfill("2090-03-02..main", "--step=3")
    assert stored() == [commits[3], commits[6], commits[7]]
    assert backfill("2090-03-03..main", "--step=3").startswith("0 commits added")


def test_follows_first_parents(counted_project):
    git("switch", "--create", "topic")
    commit({"README": "Hello"})
    git("switch", "main")
    git("merge", "--no-ff", "--message=Merge", "topic")
    backfill(f"{counted_project.first}..")
    assert stored() == [git("rev-parse", "HEAD")]


def test_what_cannot_work_is_refused(counted_project):
    commit({"README": "Hello"})
    assert "holds no commit" in refusal(*arguments("main..main~1"))
    assert "names no commit" in refusal(*arguments("nowhere..main"))
    assert "at least 1" in refusal(*arguments("main", "--step=0"))
    assert "No such file" in refusal(*arguments("main", build="cat missing.h"))
