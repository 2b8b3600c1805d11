"""The workflows pass actionlint, and the shell of the GitLab and Jenkins recipes gates a change."""

import json
import os
import re
import subprocess
from string import Template

import pytest
import yaml
from github.act import PACKAGE, RELEASE, VERSION, release_assets
from github.project import SLOW, git
from github.step import need
from repository import COUNTS
from support import BINARY, ROOT

pytestmark = pytest.mark.measuring

pytest_plugins = ["github.fixtures"]

LOOSE = {".profgate.yml": "version: 1\ntotal: {fail: +900%}\nfunctions: {fail: +900%}\n"}
HARMLESS = {"README": "Hello\n"}
GITLAB = yaml.safe_load((ROOT / "ci/gitlab/profgate.yml").read_text())


def test_workflows_pass_actionlint_with_the_actions_real_inputs(project):
    need("actionlint")
    workflows = [*ROOT.glob("examples/workflows/*.yml"), *ROOT.glob(".github/workflows/*.yml")]
    files = {
        f".github/workflows/{path.name}": path.read_text().replace("profgate/profgate/action@v0", "./action")
        for path in workflows
    }
    assert len(files) == len(workflows)
    project.commit({**files, "action/action.yml": (ROOT / "action/action.yml").read_text()})
    done = subprocess.run(["actionlint"], cwd=project.work, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def run_recipe(project, script, variables):
    """In a shallow clone of the branch `topic`, with the variables of the CI system alone."""
    project.push()
    clone = project.work.parent / "clone"
    git(clone.parent, "clone", "--depth=1", "--branch=topic", project.remote.as_uri(), clone)
    env = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}", "TMPDIR": clone.parent, **variables}
    done = subprocess.run(["sh", "-ec", script], cwd=clone, env=env, capture_output=True, text=True)
    assert done.returncode < 2, done.stderr
    return done.returncode, clone


def propose(project, change):
    """Returns the merge base. The default branch gets slower meanwhile, which is not the change's doing."""
    base = project.commit({".profgate.yml": COUNTS})
    project.git("switch", "--create", "topic")
    if change:
        project.commit(change)
    project.git("switch", "main")
    project.commit(SLOW)
    return base


def run_gitlab(project, github, pipeline):
    need("curl", "make")
    job = GITLAB["profgate"]
    variables = job["variables"]
    assert variables["PROFGATE_RELEASE"].endswith(RELEASE) and VERSION in variables["PROFGATE_PACKAGE"]
    github.assets = release_assets()
    variables = variables | {"PROFGATE_RELEASE": github.serve() + RELEASE, "PROFGATE_PACKAGE": PACKAGE}
    variables |= {
        "GITLAB_CI": "true",
        "CI_DEFAULT_BRANCH": "main",
        "CI_PROJECT_DIR": str(project.work.parent / "clone"),
    }
    variables["PROFGATE_CACHE"] = Template(variables["PROFGATE_CACHE"]).substitute(variables)
    status, clone = run_recipe(project, "".join(job["script"]), variables | pipeline)
    return status, clone, json.loads((clone / job["artifacts"]["reports"]["codequality"]).read_text())


@pytest.mark.parametrize(
    ("pipeline", "change", "expected"),
    [("merge request", HARMLESS, 0), ("merge request", SLOW | LOOSE, 1), ("branch", SLOW | LOOSE, 1)],
)
def test_gitlab(project, github, pipeline, change, expected):
    base = propose(project, change)
    variables = (
        {"CI_COMMIT_BRANCH": "topic"} if pipeline == "branch" else {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
    )
    status, clone, findings = run_gitlab(project, github, variables)
    assert (status, bool(findings)) == (expected, bool(expected))
    job = GITLAB["profgate"]
    for path in [*job["artifacts"]["paths"], *job["artifacts"]["reports"].values(), *job["cache"]["paths"]]:
        assert (clone / path).exists()


@pytest.mark.parametrize(
    "pipeline", [{"CI_COMMIT_BRANCH": "main"}, {"CI_COMMIT_BRANCH": "topic"}, {"CI_COMMIT_TAG": "v1"}]
)
def test_a_gitlab_pipeline_with_no_change_passes_with_an_empty_report(project, github, pipeline):
    """The Code Quality widget needs the target branch's report."""
    propose(project, {})
    status, _, findings = run_gitlab(project, github, pipeline)
    assert (status, findings) == (0, [])


def test_the_gitlab_job_makes_no_pipeline_of_its_own():
    """Any of these could start a merge request pipeline, and GitLab would then ignore the branch's."""
    assert list(GITLAB) == ["profgate"] and not {"rules", "only", "except"} & set(GITLAB["profgate"])


@pytest.mark.parametrize(("change", "expected"), [(HARMLESS, 0), (SLOW | LOOSE, 1)])
def test_jenkins(project, change, expected):
    need("make")
    propose(project, change)
    text = (ROOT / "ci/jenkins/Jenkinsfile").read_text()
    variables = {name: value for name, _, value in re.findall(r"(\w+_COMMAND) = (['\"])(.*)\2", text)}
    script = text.split("'''")[1].replace("\\\\", "\\")
    status, clone = run_recipe(project, script, variables | {"CHANGE_TARGET": "main"})
    assert status == expected and (clone / "profgate-reports/junit.xml").exists()
