"""`profgate init`: the starter rules and workflow."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from support import ROOT, profgate

RULES = Path(".profgate.yml")
WORKFLOW = Path(".github/workflows/profgate.yml")
BUILD_SYSTEMS = [
    ("CMakeLists.txt", "cmake"),
    ("meson.build", "meson"),
    ("Makefile", "make"),
    ("a.cpp", "g++"),
]


def action_inputs():
    return yaml.safe_load(WORKFLOW.read_text())["jobs"]["profgate"]["steps"][-1]["with"]


def test_the_starter_rules_are_valid_and_show_the_real_defaults():
    profgate("init")
    assert "0 rules" in profgate("rules", "check").stdout
    uncommented = re.sub(r"^# (?=\w+:| )", "", RULES.read_text(), flags=re.MULTILINE)
    RULES.write_text(uncommented)
    assert "2 rules" in profgate("rules", "check").stdout
    shown, default = yaml.safe_load(uncommented), yaml.safe_load((ROOT / "rules/default.yml").read_text())
    for key in ("hot", "total", "total_time", "peak_memory", "functions"):
        assert shown[key] == default[key]


@pytest.mark.parametrize(("marker", "tool"), BUILD_SYSTEMS)
def test_the_build_is_guessed(marker, tool):
    Path(marker).touch()
    profgate("init")
    assert action_inputs().keys() == {"build", "run"}
    assert tool in action_inputs()["build"].splitlines()[-1].split()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
@pytest.mark.parametrize("marker", [marker for marker, _ in BUILD_SYSTEMS])
def test_the_workflow_passes_actionlint(marker):
    Path(marker).touch()
    profgate("init")
    subprocess.run(["actionlint", WORKFLOW], check=True)


@pytest.mark.parametrize(
    ("marker", "text"),
    [
        ("CMakeLists.txt", "project(a C)\nadd_executable(a a.c)\nenable_testing()\nadd_test(a a)\n"),
        ("Makefile", "CFLAGS = -O3\na: a.c\ncheck: a\n\t./a\n"),
        ("Makefile", "CFLAGS ?= -O3\na: a.c\ncheck: a\n\t./a\n"),
    ],
)
def test_the_guessed_commands_add_debug_information_and_keep_the_projects_flags(marker, text):
    Path(marker).write_text(text)
    Path("a.c").write_text("int main(void) { return 0; }\n")
    profgate("init")
    for step in ("build", "run"):
        subprocess.run(["bash", "-ec", action_inputs()[step]], check=True, capture_output=True)
    (program,) = Path().rglob("a")
    assert re.search(rb"GNU C[^\0]* -g [^\0]*-O3", program.read_bytes())


def test_it_writes_at_the_git_root_and_overwrites_nothing():
    Path(".git").mkdir()
    Path("sub").mkdir()
    RULES.write_text("mine")
    assert "Kept ../.profgate.yml" in profgate("init", cwd="sub").stdout
    assert RULES.read_text() == "mine"
    WORKFLOW.write_text("mine too")
    profgate("init")
    assert WORKFLOW.read_text() == "mine too"
    assert not list(Path("sub").iterdir())
