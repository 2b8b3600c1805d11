"""The action in the clones that actions/checkout leaves, when only its own steps have credentials."""

import json
import os
import subprocess

import pytest
from github.mock import BASIC, REPOSITORY
from github.project import SLOW, git
from github.step import need
from repository import COUNTS
from support import refusal

pytest_plugins = ["github.fixtures"]
pytestmark = pytest.mark.slow

BUILD = "make bench CFLAGS=--coverage"
LFS = {"clean": "git-lfs clean -- %f", "process": "git-lfs filter-process", "required": "true"}


@pytest.fixture
def server(github):
    return github.serve()


@pytest.fixture
def with_token(server, tmp_path):
    """Runs git as actions/checkout does, which keeps no credentials."""
    settings = [
        f"http.{server}/.extraheader=AUTHORIZATION: basic {BASIC}",
        f"url.{server}/.insteadOf=git@127.0.0.1:",
    ]
    options = [word for setting in settings for word in ("-c", setting)]
    return lambda folder, *words: git(folder, *options, *words)


@pytest.fixture
def clone(project, server, with_token, tmp_path):
    def check_out(*options):
        project.push()
        git(project.remote, "config", "uploadpack.allowFilter", "true")
        with_token(tmp_path, "clone", "--depth=1", *options, f"{server}/{REPOSITORY}", "checkout")
        return tmp_path / "checkout"

    return check_out


def gate(steps, server, folder, build=BUILD):
    job = {"GATE_DIRECTORY": folder, "GITHUB_WORKSPACE": folder, "GITHUB_SERVER_URL": server}
    found = steps.run("find-baseline", **job, GITHUB_EVENT_NAME="schedule")
    assert found.status == 0, found.log
    inputs = {"GATE_MODE": "gate", "GATE_BUILD": build, "GATE_RUN": "./bench", "GATE_BUDGET": "0.1s"}
    inputs |= {"GATE_RULES": "strict", "GATE_BASELINE": found.outputs["commit"]}
    done = steps.run("measure", **job, **inputs, GIT_TERMINAL_PROMPT="0")
    assert done.status == 0, done.log
    return json.loads((steps.state / "reports/result.json").read_text())["verdict"]


@pytest.mark.parametrize("sparse", [[], ["--sparse"]])
def test_a_blobless_clone(steps, server, project, clone, sparse):
    project.commit({"docs/manual.md": "Old\n", "docs/logo.svg": "<svg/>\n"})
    project.commit({"docs/manual.md": "New\n", **SLOW})
    assert gate(steps, server, clone("--filter=blob:none", *sparse)) == "fail"


def test_a_private_submodule_with_an_ssh_address_that_the_change_moves(
    steps, server, project, clone, with_token
):
    library = project.git_root / "acme/library"
    git(project.git_root, "clone", project.work, library)
    git(library, "config", "uploadpack.allowAnySHA1InWant", "true")
    project.git("submodule", "add", library, "library")
    project.git("config", "--file=.gitmodules", "submodule.library.url", "git@127.0.0.1:acme/library")
    project.commit()
    (library / "bench.c").write_text(SLOW["bench.c"])
    git(library, "commit", "--all", "--message=Slower")
    git(project.work / "library", "pull")
    project.commit()
    folder = clone()
    with_token(folder, "submodule", "update", "--init", "--depth=1")
    assert gate(steps, server, folder, "cc --coverage library/bench.c -o bench") == "fail"


@pytest.fixture
def large_file(project, steps):
    """A file in Git LFS, for which the mock is no server. The job's user has the filter, as on a runner."""
    need("git-lfs")
    for name, value in LFS.items():
        project.git("config", f"filter.lfs.{name}", value)
        git(steps.folder, "config", "--file=.gitconfig", f"filter.lfs.{name}", value)
    project.commit({".gitattributes": "*.bin filter=lfs\n", "input.bin": "first", ".profgate.yml": COUNTS})


@pytest.mark.parametrize("has_contents", [False, True])
def test_both_sides_get_the_same_lfs_files(
    steps, server, github, project, clone, large_file, has_contents, monkeypatch
):
    project.commit(SLOW)
    monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
    monkeypatch.setenv("GIT_LFS_SKIP_PUSH", "1")
    folder = clone()
    if has_contents:
        subprocess.run(["cp", "-r", project.work / ".git/lfs", folder / ".git"], check=True)
        subprocess.run(
            ["git", "lfs", "checkout"], cwd=folder, env={**os.environ, "HOME": steps.folder}, check=True
        )
    seen = steps.folder / "seen"
    assert gate(steps, server, folder, f"head -c 5 input.bin >>{seen} && {BUILD}") == "fail"
    assert seen.read_text() == ("first" if has_contents else "versi") * 2
    assert not [path for _, path in github.requests if "lfs" in path]


def test_an_lfs_file_of_the_baseline_that_cannot_be_had_is_no_pointer(project, large_file):
    subprocess.run(["rm", "-r", project.work / ".git/lfs"], check=True)
    project.commit({"input.bin": "second"})
    message = refusal("run", "--against=HEAD~1", "--build", BUILD, "--", "./bench", cwd=project.work)
    assert "lacks the content that `input.bin` has" in message and "git lfs fetch" in message
