"""profgate bisect."""

import json
import re
from pathlib import Path

import pytest
from recording import SHYNESS, files_in, script
from repository import MAIN, MAKEFILE, commit, extra, git, work
from support import profgate, refusal

pytestmark = pytest.mark.measuring

BROKEN = {"main.c": "not C"}


def arguments(good, *options, build="make"):
    return ["bisect", "--good", good, "--build", build, "--budget=0.1s", *options, "--", "./app"]


def bisect(good, *options, status=1):
    return json.loads(profgate(*arguments(good, "--format=json", *options), status=status).stdout)


def harmless(count):
    return [commit({"README": git("rev-parse", "HEAD")}) for _ in range(count)]


def test_finds_the_commit_incrementally_and_leaves_the_users_tree_alone(counted_project):
    before = harmless(4)[-1]
    slow = commit({"work.c": work(1500)}, message="Check more")
    harmless(3)
    Path("work.c").write_text("uncommitted, and not C")
    untouched = files_in(".")
    done = profgate(*arguments(counted_project.first, "--report=json=../result.json"), status=1)
    assert files_in(".") == untouched
    assert slow[:12] in done.stdout and "Check more" in done.stdout and "spread" not in done.stdout
    result = json.loads(Path("../result.json").read_text())
    assert (result["commit"], result["verdict"], result["workloads"][0]["base"]["commit"]) == (
        slow,
        "fail",
        before,
    )
    assert (result["findings"][0]["function"], result["findings"][0]["file"]) == ("work", "work.c")
    assert counted_project.compiled().count("main.c") == 2
    assert slow[:12] in profgate("report", "../result.json", "--format=markdown", status=1).stdout


@pytest.mark.parametrize(
    "change",
    [
        {"extra.h": extra(500)},
        {"extra.h": extra(500), "main.c": MAIN + "\n"},
        {"Makefile": "MORE = -DEXTRA=500\n" + MAKEFILE},
    ],
    ids=["header", "header and another source", "flags"],
)
def test_an_edit_that_the_makefile_overlooks_is_found(counted_project, change):
    harmless(2)
    slow = commit(change)
    harmless(1)
    assert bisect(counted_project.first)["commit"] == slow


def test_the_good_commit_is_counted_once_and_the_steps_left_are_told(counted_project):
    """Only a counted run has a tracer."""
    telling = SHYNESS.replace("return 3", 'fputs(NAME " ", fopen(getenv("COUNT_LOG"), "a"))')
    main = "#include <stdio.h>\n#include <stdlib.h>\n" + MAIN.replace("  work();", telling + "work();")
    plain = MAKEFILE.replace("--coverage", "-g")
    good = commit({"main.c": main.replace("NAME", '"good"'), "Makefile": plain, "work.c": work(100_000)})
    commit({"main.c": main.replace("NAME", '"next"')})
    harmless(1)
    slow = commit({"work.c": work(150_000)})
    harmless(1)
    log = Path("../counted").resolve()
    done = profgate(*arguments(good, "--format=json"), env={"COUNT_LOG": str(log)}, status=1)
    assert json.loads(done.stdout)["commit"] == slow
    assert re.findall(r"about (\d+) steps? left", done.stderr) == ["4", "3", "2", "1"]
    assert log.read_text().split().count("good") == 2  # A failure needs counts that repeat.


def test_passes_over_commits_that_do_not_build_or_run(counted_project):
    slow = commit({"work.c": work(1500)})
    commit(BROKEN)
    commit({"main.c": MAIN.replace("return 0", "return 3")})
    commit({"main.c": MAIN})
    commit(BROKEN)
    result = bisect(counted_project.first)
    assert result["commit"] == slow and "may also" not in result["commit_note"]


def test_a_broken_commit_just_before_shares_the_blame(counted_project):
    harmless(1)
    broken = commit({"work.c": work(1500), **BROKEN})
    mended = commit({"main.c": MAIN})
    result = bisect(counted_project.first)
    assert result["commit"] == mended and broken[:12] in result["commit_note"]


def test_says_when_the_growth_is_spread_over_many(counted_project):
    commits = [commit({"work.c": work(1000 + 8 * step)}) for step in range(1, 9)]
    result = bisect(counted_project.first)
    assert (result["commit"], result["workloads"][0]["base"]["commit"]) == (commits[2], counted_project.first)
    assert "spread over the 3 commits" in result["commit_note"]
    assert f"--good {commits[2][:12]}" in result["commit_note"]


def test_goes_on_in_a_merged_branch_that_lacks_a_later_gain(counted_project):
    git("switch", "--create", "topic")
    harmless(1)
    slow = commit({"extra.h": extra(300)})
    harmless(1)
    git("switch", "main")
    good = commit({"work.c": work(500)})
    git("merge", "--message=Merge", "topic")
    result = bisect(good)
    assert result["commit"] == slow and git("rev-parse", "HEAD")[:12] in result["commit_note"]


def test_with_no_failing_commit_it_passes_unless_the_newest_is_unknown(counted_project):
    harmless(1)
    result = bisect(counted_project.first, status=0)
    assert result["verdict"] == "pass" and "commit" not in result
    commit(BROKEN)
    assert "do not build" in refusal(*arguments(counted_project.first))


def test_what_cannot_work_is_refused(counted_project, tmp_path):
    good = counted_project.first
    commit({"work.c": work(1500)})
    assert "needs --good" in refusal("bisect", "--build=make", "--", "./app")
    assert "names no commit" in refusal(*arguments("nowhere"))
    assert "older, faster" in refusal(*arguments("HEAD", "--bad", good))
    assert f"the build of the commit ({good[:12]})" in refusal(*arguments(good, build="false"))
    build = script(tmp_path / "build", f"gcc {Path.cwd()}/main.c {Path.cwd()}/work.c -o app")
    assert "in the working tree" in refusal(*arguments(good, build=build))
