"""The workflows pass actionlint, and the shell of the GitLab and Jenkins recipes gates a change."""

import os
import re
import subprocess

import pytest
import yaml
from github.act import PACKAGE, RELEASE, VERSION, release_assets
from github.project import SLOW
from github.step import need
from support import BINARY, ROOT

pytest_plugins = ["github.fixtures"]

LOOSE = {".profgate.yml": "version: 1\ntotal: {fail: +900%}\nfunctions: {fail: +900%}\n"}
CHANGES = pytest.mark.parametrize(("change", "status"), [({"README": "Hello\n"}, 0), (SLOW | LOOSE, 1)])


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


def run_recipe(project, change, script, variables):
    base = project.commit({".profgate.yml": "version: 1\ntotal_time: none\npeak_memory: none\n"})
    project.git("update-ref", "refs/remotes/origin/main", base)
    project.commit(change)
    env = {**os.environ, "TMPDIR": project.work.parent, "CI_MERGE_REQUEST_DIFF_BASE_SHA": base, **variables}
    done = subprocess.run(["sh", "-ec", script], cwd=project.work, env=env, capture_output=True, text=True)
    assert (project.work / "profgate-reports/junit.xml").exists(), done.stderr
    return done.returncode


@CHANGES
def test_gitlab(project, github, change, status):
    need("curl", "make")
    job = yaml.safe_load((ROOT / "ci/gitlab/profgate.yml").read_text())["profgate"]
    variables = job["variables"]
    assert variables["PROFGATE_RELEASE"].endswith(RELEASE) and VERSION in variables["PROFGATE_PACKAGE"]
    github.assets = release_assets()
    variables |= {"PROFGATE_RELEASE": github.serve() + RELEASE, "PROFGATE_PACKAGE": PACKAGE}
    assert run_recipe(project, change, "".join(job["script"]), variables) == status
    for path in [*job["artifacts"]["paths"], *job["artifacts"]["reports"].values()]:
        assert (project.work / path).exists()


@CHANGES
def test_jenkins(project, change, status):
    need("make")
    text = (ROOT / "ci/jenkins/Jenkinsfile").read_text()
    variables = {name: value for name, _, value in re.findall(r"(\w+_COMMAND) = (['\"])(.*)\2", text)}
    variables |= {"CHANGE_TARGET": "main", "PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    script = text.split("'''")[1].replace("\\\\", "\\")
    assert run_recipe(project, change, script, variables) == status
