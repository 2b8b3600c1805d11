"""Which commit and which rules the action judges a change by."""

import json

import pytest
from github.project import git
from support import BINARY

pytest_plugins = ["github.fixtures"]

STRICT = "version: 1\nextends: strict\n" + "# why these limits\n" * 5
LOOSE = "{version: 1, total: {fail: +900%}, functions: none}\n"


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


@pytest.mark.parametrize("against", ["origin/main~1", "origin/main", "refs/remotes/origin/main", "HEAD~2"])
def test_against_is_spelled_as_on_the_command_line(steps, project, checkout, against):
    project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "main")
    project.git("switch", "--create", "topic")
    project.commit()
    assert baseline(steps, checkout("topic"), {}, GATE_AGAINST=against) == project.git("rev-parse", against)


@pytest.mark.parametrize(
    ("against", "message"),
    [("", "no parent"), ("gone", "cannot be fetched"), ("--all", "cannot be fetched"), ("HEAD", "itself")],
)
def test_no_other_commit_stands_in(steps, checkout, against, message):
    variables = {"GATE_DIRECTORY": checkout("main"), "GATE_AGAINST": against, "GITHUB_EVENT_NAME": "schedule"}
    done = steps.run("find-baseline", **variables)
    assert (done.status, done.outputs) == (2, {})
    assert message in done.error


def gate(steps, project, base, rules="", folder=".", growth=1.5):
    """Judges growth, in percent, that is between the limits of the strict and the default rules."""
    for side, cost in [("base", 10_000_000), ("new", round(10_000_000 + 100_000 * growth))]:
        (steps.folder / side).write_text(f"# callgrind format\nevents: Ir\nfn=work\n1 {cost}\n")
    job = {"GATE_DIRECTORY": project.work / folder, "GATE_BASELINE": base}
    sides = {"GATE_BASE": steps.folder / "base", "GATE_NEW": steps.folder / "new"}
    done = steps.run("measure", **job, **sides, GATE_MODE="gate", GATE_BINARY=BINARY, GATE_RULES=rules)
    return done.error or json.loads((steps.state / "reports/result.json").read_text())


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
    result = gate(steps, project, base, rules, "app")
    assert result["verdict"] == "fail"
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("extended", ["ci/limits", "org/limits"])
def test_what_the_rules_extend_comes_from_the_baseline(steps, project, tmp_path, extended):
    shared = tmp_path / "shared"
    git(tmp_path, "init", shared)
    (shared / "limits").write_text(STRICT)
    git(shared, "add", "limits")
    git(shared, "commit", "--message=Limits")
    project.git("submodule", "add", shared, "org")
    base = project.commit(
        {".profgate.yml": f"extends: {extended}", "ci/limits": STRICT, ".gitattributes": "ci export-ignore\n"}
    )
    (project.work / "org/limits").write_text(LOOSE)
    git(project.work / "org", "commit", "--all", "--message=Loosen")
    project.commit({"ci/limits": LOOSE})
    assert gate(steps, project, base)["verdict"] == "fail"


@pytest.mark.parametrize(("growth", "verdict"), [(1.5, "pass"), (50, "fail")])
def test_a_first_rules_file_is_held_to_the_default(steps, project, growth, verdict):
    base = project.commit()
    project.commit({".profgate.yml": LOOSE})
    result = gate(steps, project, base, growth=growth)
    assert result["verdict"] == verdict and "Not counted until merged" in result["rule_changes"][0]
    assert result["reproduce"].startswith(f"profgate compare --rules-from {base} -- ")
    assert str(steps.state) not in result["reproduce"]


def test_broken_rules_in_the_baseline_do_not_hand_the_gate_to_the_change(steps, project):
    base = project.commit({".profgate.yml": "extends: gone.yml"})
    project.commit({".profgate.yml": LOOSE})
    assert "the baseline's rules cannot be read" in gate(steps, project, base)


def test_a_rules_file_in_neither_commit_is_an_error(steps, project):
    assert "neither commit" in gate(steps, project, project.commit(), "typo.yml")


def test_a_preset_is_the_workflows_choice(steps, project):
    assert gate(steps, project, project.commit({".profgate.yml": LOOSE}), "strict")["verdict"] == "fail"
