"""A history follows the commit graph, and holds only committed work."""

import shlex
from pathlib import Path

import pytest
from histories import COSTS, counted, day, git, listed, steps, trend
from support import profgate, refusal


@pytest.fixture(autouse=True)
def repository(in_scratch_folder):
    git("init", "-q", "-b", "main")
    Path("app.c").write_text("")
    git("add", "app.c")


def make_commit(date=9):
    git("commit", "-q", "--allow-empty", "-m", "edit", GIT_COMMITTER_DATE=f"{day(date)}T00:00:00Z")
    return git("rev-parse", "HEAD")


def store(revision, night, render=300_000, *options):
    Path("profile").write_text(counted({**COSTS, "render(int)": render}))
    profgate(
        "history", "add", "profile", "--store", "store", "--commit", revision, "--date", day(night), *options
    )


def test_neither_a_late_job_nor_a_wrong_clock_turns_a_regression_into_an_improvement():
    fast, slow = make_commit(date=5), make_commit(date=2)
    store(slow, 10, 400_000)
    store(fast, 11)
    assert steps(trend(status=1))["total Ir"] == [(1, "fail")]
    Path(".git").rename("gone")
    assert steps(trend(status=1))["total Ir"] == [(1, "fail")]
    profgate("history", "prune", "--store", "store", "--keep", 1)
    assert [run["commit"] for run in listed()] == [slow]


def test_runs_that_were_stored_without_git_are_put_in_order():
    fast, slow = make_commit(), make_commit()
    Path(".git").rename("gone")
    store(slow[:7], 10, 400_000)
    store(fast[:7], 11)
    Path("gone").rename(".git")
    assert steps(trend(status=1))["total Ir"] == [(1, "fail")]


def test_a_run_on_another_branch_reverts_nothing():
    start, slow = make_commit(1), make_commit(2)
    git("checkout", "-q", "-b", "topic", start)
    aside = make_commit(3)
    git("checkout", "-q", "main")
    for night, (revision, render) in enumerate([(start, 300_000), (slow, 400_000), (aside, 300_000)]):
        store(revision, night, render)
    result = trend(status=1)
    assert steps(result)["total Ir"] == [(1, "fail")]
    assert aside[:7] in result["warnings"][0]
    git("merge", "-q", "--no-edit", "topic")
    store("HEAD", 4, 400_000)
    assert steps(trend(status=1))["total Ir"] == [(1, "fail")]


def test_a_step_over_several_commits_comes_with_the_command_that_finds_the_first():
    good, next_to_it, _, bad = (make_commit(date) for date in range(4))
    store(good, 0)
    store(bad, 3, 400_000, "--build", "make CFLAGS='-O2 -g'")
    lines = [
        line for line in profgate("trend", "store", status=1).stdout.splitlines() if "profgate bisect" in line
    ]
    assert [shlex.split(line) for line in lines] == [
        [
            "profgate",
            "bisect",
            "--good",
            good,
            "--bad",
            bad,
            "--build",
            "make CFLAGS='-O2 -g'",
            "--",
            "COMMAND",
        ]
    ]
    store(next_to_it, 1, 400_000)
    assert "bisect" not in profgate("trend", "store", status=1).stdout


def test_uncommitted_work_is_not_stored_as_its_commit():
    head = make_commit()
    Path("untracked.o").write_text("")
    profgate("record", "--runs", 1, "-o", "clean", "--", "true")
    Path("app.c").write_text("an experiment")
    profgate("record", "--runs", 1, "-o", "edited", "--", "true")
    Path("profile").write_text(counted(COSTS))
    for arguments in (["edited"], ["edited", "--commit", "HEAD"], ["profile"]):
        assert "uncommitted edits" in refusal("history", "add", *arguments, "--store", "store")
    profgate("history", "add", "clean", "--store", "store")
    assert [run["commit"] for run in listed()] == [head]
    profgate("history", "add", "edited", "--store", "store", "--allow-uncommitted")
    assert len(listed()) == 2
