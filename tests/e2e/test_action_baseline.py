"""Which commit and which rules the action judges a change by."""

from pathlib import Path

import pytest
from github.project import git

pytest_plugins = ["github.fixtures"]

STRICT = "version: 1\nextends: strict\n" + "# why these limits\n" * 5
LOOSE = "{version: 1, total: {fail: +900%}}\n"


@pytest.fixture
def checkout(project, tmp_path):
    def fetch(ref, depth=("--depth=1",)):
        project.push()
        folder = tmp_path / "checkout"
        git(tmp_path, "init", folder)
        git(folder, "remote", "add", "origin", project.remote.as_uri())
        git(folder, "fetch", *depth, "origin", ref)
        git(folder, "checkout", "--detach", "FETCH_HEAD")
        return folder

    return fetch


def baseline(steps, folder, event, **variables):
    done = steps.run("find-baseline", event, GATE_DIRECTORY=folder, **variables)
    assert done.status == 0, done.log + done.error
    git(folder, "cat-file", "-e", done.outputs["commit"])
    return done.outputs["commit"]


@pytest.mark.parametrize("depth", [["--depth=1"], []])
def test_a_merge_is_judged_against_its_first_parent(steps, project, checkout, depth):
    project.pull_request({"a": "1"})
    newer = project.commit({"b": "1"})
    event = project.pull_request()
    folder = checkout("refs/pull/7/merge", depth)
    assert baseline(steps, folder, event) == newer != event["pull_request"]["base"]["sha"]
    assert git(folder, "rev-parse", "--is-shallow-repository") == str(bool(depth)).lower()


def test_a_head_is_judged_against_the_merge_base(steps, project, checkout):
    fork_point = project.commit()
    event = project.pull_request({"a": "1"})
    for _ in range(60):
        project.git("commit", "--allow-empty", "--message=More")
    assert baseline(steps, checkout("topic"), event) == fork_point


def test_a_head_that_merges_main_is_not_taken_for_the_trial_merge(steps, project, checkout):
    event = project.pull_request({"a": "1"})
    merged = project.commit({"b": "1"})
    project.git("switch", "topic")
    project.git("merge", "--message=Update", "main")
    event["pull_request"]["head"]["sha"] = project.git("rev-parse", "HEAD")
    assert baseline(steps, checkout("topic"), event) == merged


def test_a_short_cut_through_a_merge_does_not_hide_the_merge_base(steps, project, checkout):
    project.git("branch", "old")
    fork_point = project.commit({"b": "1"})
    event = project.pull_request({"a": "1"})
    for _ in range(60):
        project.git("commit", "--allow-empty", "--message=More")
    project.git("switch", "old")
    project.commit({"c": "1"})
    project.git("switch", "main")
    project.git("merge", "--message=Merge", "old")
    assert baseline(steps, checkout("topic"), event) == fork_point


def test_other_events(steps, project, checkout):
    first, second = project.commit(), project.commit()
    project.git("switch", "--create", "topic")
    third = project.commit()
    project.commit()
    folder = checkout("topic")
    repository = {"repository": {"default_branch": "main"}}
    for name, event, variables, expected in [
        ("push", {"before": first}, {}, first),
        ("push", {"before": "0" * 40, **repository}, {"GITHUB_REF": "refs/heads/topic"}, second),
        (
            "push",
            {"before": "a" * 40, "forced": True, **repository},
            {"GITHUB_REF": "refs/heads/main"},
            third,
        ),
        ("merge_group", {"merge_group": {"base_sha": first}}, {}, first),
        ("schedule", {}, {}, third),
        ("schedule", {}, {"GATE_AGAINST": "main"}, second),
    ]:
        assert baseline(steps, folder, event, GITHUB_EVENT_NAME=name, **variables) == expected, event


@pytest.mark.parametrize(
    ("against", "message"),
    [("", "no parent"), ("gone", "cannot be fetched"), ("--all", "cannot be fetched"), ("HEAD", "itself")],
)
def test_no_other_commit_stands_in(steps, checkout, against, message):
    variables = {"GATE_DIRECTORY": checkout("main"), "GATE_AGAINST": against, "GITHUB_EVENT_NAME": "schedule"}
    done = steps.run("find-baseline", **variables)
    assert (done.status, done.outputs) == (2, {})
    assert message in done.error


def extract_rules(steps, project, base, rules="", folder="."):
    return steps.run(
        "extract-rules", GATE_DIRECTORY=project.work / folder, GATE_BASELINE=base, GATE_RULES=rules
    )


@pytest.mark.parametrize(
    ("path", "change", "rules"),
    [
        pytest.param(".profgate.yml", {".profgate.yml": LOOSE}, "", id="edited"),
        pytest.param(".profgate.yml", {".profgate.yml": None}, "", id="deleted"),
        pytest.param(".profgate.yml", {"app/.profgate.yml": LOOSE}, "", id="shadowed"),
        pytest.param(
            "app/.profgate.yml", {"app/.profgate.yml": None, ".profgate.yml": LOOSE}, "", id="moved"
        ),
        pytest.param("app/a.yml", {"app/a.yml": None}, "a.yml", id="named and deleted"),
        pytest.param("a.yml", {"a.yml": None, "app/b.yml": STRICT + "hot: 1%\n"}, "b.yml", id="renamed"),
        pytest.param(".profgate.yml", {"app/b.yml": LOOSE}, "b.yml", id="replaced by a named one"),
        pytest.param(
            ".profgate.yml", {".gitattributes": ".profgate.yml text eol=crlf\n"}, "", id="given attributes"
        ),
    ],
)
def test_the_baselines_rules_gate(steps, project, path, change, rules):
    base = project.commit({path: STRICT, "app/main.c": ""})
    project.commit(change)
    done = extract_rules(steps, project, base, rules, "app")
    assert Path(done.outputs["base"]).read_bytes() == STRICT.encode(), done.log
    assert project.git("status", "--porcelain") == ""


def test_what_the_rules_extend_comes_from_the_baseline(steps, project, tmp_path):
    shared = tmp_path / "shared"
    git(tmp_path, "init", shared)
    (shared / "limits").write_text(STRICT)
    git(shared, "add", "limits")
    git(shared, "commit", "--message=Limits")
    project.git("submodule", "add", shared, "org")
    base = project.commit({".profgate.yml": "", "ci/limits": STRICT, ".gitattributes": "ci export-ignore\n"})
    (project.work / "org/limits").write_text(LOOSE)
    git(project.work / "org", "commit", "--all", "--message=Loosen")
    project.commit({"ci/limits": LOOSE})
    tree = Path(extract_rules(steps, project, base).outputs["base"]).parent
    assert (tree / "ci/limits").read_text() == (tree / "org/limits").read_text() == STRICT


def test_a_rules_file_in_neither_commit_is_an_error(steps, project):
    assert "neither commit" in extract_rules(steps, project, project.commit(), "typo.yml").error


def test_a_preset_is_passed_on(steps, project):
    assert extract_rules(steps, project, project.commit(), "strict").outputs == {"candidate": "strict"}
