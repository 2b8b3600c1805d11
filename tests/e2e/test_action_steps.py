"""The action's inputs, its binary, saved results and the history, one script at a time."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml
from github.act import RELEASE, VERSION, release_assets
from github.project import git
from github.step import ACTION
from recording import script
from support import BINARY, profgate

pytest_plugins = ["github.fixtures"]

DEFAULTS = {"GATE_MODE": "gate", "GATE_COMMENT": "auto", "GATE_EACH": "false", "GATE_NEW_WAIVERS": "true"}
DEFAULTS |= {"GATE_CACHE": "true"}
PROFILE = "# callgrind format\nevents: Ir\nfl=a.c\nfn=work\n1 100000\ntotals: 100000\n"
COMMIT = "c" * 40


def variables(inputs):
    return {"GATE_" + name.upper().replace("-", "_"): value for name, value in inputs.items()}


def test_each_script_is_given_what_it_reads_and_only_through_env():
    """act is more forgiving than GitHub here, and actionlint does not look inside an action."""
    action = yaml.safe_load((ACTION / "action.yml").read_text())
    for step in action["runs"]["steps"]:
        if "run" not in step:
            continue
        assert step["shell"] == "bash" and "${{" not in step["run"]
        text = step["run"]
        for folder in ["scripts", "lib"]:
            names = re.findall(rf"/{folder}/([\w.-]+)", text)
            text += "".join(next((ACTION / "scripts").rglob(name)).read_text() for name in names)
        read = set(re.findall(r"\$\{?(GATE_[A-Z_]+)", text)) - {"GATE_STATE"}
        assert read == set(step["env"]) - {"GATE_STATE"}, step["name"]
    used = set(re.findall(r"inputs\.([\w-]+)", json.dumps(action["runs"])))
    assert used == set(action["inputs"])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, "nothing to measure"),
        ({"mode": "Nightly", "run": "x"}, "gate report nightly"),
        ({"run": "x", "new-waivers": "no"}, "true false"),
        ({"run": "x", "new": "p"}, "not both"),
        ({"new": "p", "only": "x"}, "needs 'run'"),
        ({"run": "x", "base": "p"}, "needs 'new'"),
        ({"run": "x"}, "needs 'build'"),
        ({"new": "p"}, "needs a baseline"),
        ({"new": "p", "base": "p", "store": "s"}, "not both"),
        ({"run": "x", "history-branch": "a..b"}, "cannot name a branch"),
        ({"run": "x", "directory": "gone"}, "does not exist"),
        ({"results": "r"}, "mode: report"),
        ({"build": "x", "run": "x", "backfill": "HEAD"}, "mode: nightly"),
        ({"base": "p", "new": "p", "shard": "1/2"}, "needs 'run'"),
        ({"mode": "report"}, "needs 'results'"),
        ({"mode": "report", "results": "r", "expected-results": "0"}, "whole number"),
        ({"mode": "nightly", "run": "x"}, "pull request"),
    ],
)
def test_inputs_that_cannot_work_are_refused(steps, inputs, message):
    done = steps.run("start", **DEFAULTS | variables(inputs))
    assert done.status == 2 and message in done.error


@pytest.mark.parametrize(
    ("name", "upstream"), [("pull_request_target", ""), ("workflow_run", "pull_request")]
)
def test_a_privileged_job_does_not_measure_a_pull_request(steps, name, upstream):
    event = {"GITHUB_EVENT_NAME": name, "GATE_UPSTREAM_EVENT": upstream}
    assert "write token" in steps.run("start", **DEFAULTS, **event, GATE_RUN="x").error


def test_macos_gets_our_own_message_and_a_verdict(steps):
    script(steps.folder / "bin/uname", "echo Darwin")
    old_bash = steps.folder / "bash-3.2"
    old_bash.write_text("enable -n shopt mapfile readarray\n")
    started = steps.run("start", **DEFAULTS, BASH_ENV=old_bash)
    done = steps.run("summarise", GATE_STATE=started.outputs["state"], GATE_BINARY="", BASH_ENV=old_bash)
    assert (started.log, done.outputs["verdict"]) == ("", "error")
    assert "needs a Linux runner" in (steps.folder / "summary").read_text()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_a_checkout_that_another_user_owns_can_be_read(steps, project):
    parent = project.git("rev-parse", "HEAD")
    project.commit()
    os.chown(project.work, 1001, 1001)
    job = {"GITHUB_WORKSPACE": project.work, "GATE_DIRECTORY": project.work, "GITHUB_EVENT_NAME": "schedule"}
    assert steps.run("find-baseline", **job).status == 2
    steps.run("start", **DEFAULTS, **job, GATE_BUILD="x", GATE_RUN="x")
    assert steps.run("find-baseline", **job).outputs["commit"] == parent


@pytest.mark.parametrize(
    ("ref", "released"),
    [
        (f"v{VERSION}", True),
        (f"v{VERSION.split('.')[0]}", True),
        (COMMIT, True),
        ("d" * 40, False),
        ("main", False),
        ("v99", False),
        ("", False),
    ],
)
def test_only_a_released_ref_gets_the_release(steps, github, ref, released):
    github.assets = {**release_assets(), f"{RELEASE}/COMMIT": f"{COMMIT}\n".encode()}
    where = {"GITHUB_SERVER_URL": github.serve(), "GATE_ACTION_REPOSITORY": "profgate/profgate"}
    outputs = steps.run("get-binary", **where, GATE_ACTION_REF=ref, GATE_BINARY="").outputs
    assert Path(outputs["path"]).exists() == ("cache-key" not in outputs) == released


def test_a_given_binary_is_used_or_refused(steps):
    assert steps.run("get-binary", GATE_BINARY=BINARY).outputs == {"path": str(BINARY)}
    assert "not an executable" in steps.run("get-binary", GATE_BINARY="gone").error


@pytest.fixture
def results(tmp_path):
    Path("callgrind.out").write_text(PROFILE)
    for name in "ab":
        (tmp_path / "results" / name).mkdir(parents=True)
        output = f"results/{name}/result.json"
        profgate("compare", "callgrind.out", "callgrind.out", "--name", name, "--report", f"json={output}")
    return tmp_path / "results"


def publish(steps, **inputs):
    steps.run("merge-results", **variables({"binary": BINARY, "results": "results", **inputs}))
    done = steps.run("summarise")
    return done, (steps.folder / "summary").read_text()


def test_saved_results_are_merged(steps, results):
    done, _ = publish(steps, **{"expected-results": "2"})
    assert (done.outputs["status"], done.outputs["clean"]) == ("0", "true")
    merged = json.loads(Path(done.outputs["json"]).read_text())
    assert [workload["name"] for workload in merged["workloads"]] == ["a", "b"]


@pytest.mark.parametrize("damage", ["missing", "link", "broken", "error", "no folder"])
def test_a_job_without_a_result_is_never_a_pass(steps, results, damage):
    second = results / "b/result.json"
    second.unlink()
    if damage == "link":
        second.symlink_to(results / "a/result.json")
    elif damage == "broken":
        second.write_text('{"verdict": "pass"}')
    elif damage == "error":
        (results / "b/error.txt").write_text("the build failed\n")
    expected = "2" if damage in ("missing", "link") else ""
    folder = "gone" if damage == "no folder" else "results"
    done, summary = publish(steps, results=folder, **{"expected-results": expected})
    assert (done.outputs["verdict"], done.outputs["status"]) == ("error", "2")
    assert "ERROR" in summary.split("\n")[0] and "clean" not in done.outputs


def test_a_saved_error_stays_text(steps, results):
    text = b"```\n@octocat <b>\r::warning::x ##[warning]y\n\xff\x00\x1b[31m" + b"z" * 100000
    (results / "b/error.txt").write_bytes(text)
    done, summary = publish(steps)
    block = summary.split("\n\n")[2].splitlines()
    assert "@octocat" in block[2] and all(line.startswith("    ") for line in block) and len(summary) < 9000
    assert [line[:8] for line in re.split("[\r\n]", done.log.strip())] == ["::error "]


def test_a_baseline_profile_of_another_commit_is_pointed_out(steps, project, results):
    baseline = project.commit()
    job = {"GATE_DIRECTORY": project.work, "GATE_BASELINE": baseline}
    sides = {"GATE_BASE": steps.folder / "base", "GATE_NEW": steps.folder / "callgrind.out"}
    for commit, is_other in [(baseline, False), ("a" * 40, True)]:
        profgate("record", "--from", "callgrind.out", "--commit", commit, "--output", "base")
        steps.run("measure", **job, **sides, GATE_MODE="gate")
        done = steps.run("summarise", **job)
        assert ("clean" not in done.outputs, "::warning" in done.log) == (is_other, is_other)
    assert f"not of `{baseline[:12]}`" in (steps.state / "summary.md").read_text()


def test_a_missing_history_branch_is_an_error(steps, project):
    assert "does not exist" in steps.run("fetch-history", GATE_HISTORY_BRANCH="history").error


def add_history(steps, project, github):
    (project.work / "callgrind.out").write_text(PROFILE)
    inputs = {
        "binary": BINARY,
        "new": "callgrind.out",
        "history-branch": "history",
        "directory": project.work,
    }
    return steps.run("add-history", **variables(inputs), GITHUB_SERVER_URL=github.serve())


def test_adding_a_night_again_changes_nothing(steps, project, github):
    for _ in range(2):
        assert (done := add_history(steps, project, github)).status == 0, done
    assert git(project.remote, "rev-list", "--count", "history") == "1"


def test_a_refused_push_is_not_taken_for_a_race(steps, project, github):
    github.read_only = True
    assert "contents: write" in add_history(steps, project, github).error
    assert len(steps.waits()) == 3
