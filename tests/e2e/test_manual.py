"""The manual's commands, rules and links. A page's commands run in order, as written, in manual_project."""

import os
import re
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
import yaml
from manual_project import ENVIRONMENT, make_home
from support import BINARY, ROOT, profgate
from test_rules_check import schema_accepts

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]
OUR_FOLDERS = ("ci/", "examples/", "tests/")
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)

# The commands that are only checked for the files and options that they name, and why.
NOT_RUN = {
    r"ci/demo": "builds profgate; test_demo.py runs the rest of it",
    r"ci/test": "runs this test",
    r"ci/fuzz": "builds the fuzzers, and runs for minutes",
    r"ci/install-deps|sudo apt ": "installs packages",
    r"sha256sum |mkdir .* tar ": "needs a release; ci/packaging/verify unpacks and tries the packages",
    r"cmake .*build/install": "builds profgate; ci/packaging/verify does that in a fresh clone",
    r"examples/nightly/make-history": "builds and records 60 commits, in a folder outside the test's",
    r"tests/bench/|PROFGATE=\S+ pytest-3 ": "measures for minutes",
}

# The project has a regression, so each command that gives a verdict must find it. The others must succeed.
STATUSES = [
    (r"run .*--shard ", {0, 1}),  # A shard may be empty.
    (r"compare \S+\.json ", {0, 1}),  # Times alone.
    (r"(run|compare|report|bisect) ", {1}),
    (r"", {0}),
]

# Stands for profgate. It notes each call, and lets the page go on after a failing verdict.
WRAPPER = """\
profgate() {
  local status=0
  "$PROFGATE" "$@" || status=$?
  echo "$status $*" >>"$HOME/calls"
  ((status < 2))
}
"""


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks(page, language):
    return [text for tag, text in FENCED.findall(page.read_text()) if tag == language]


def prose(page):
    return FENCED.sub("", page.read_text())


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line.strip() for line in lines if line.strip()]


def is_run(command):
    return not any(re.match(pattern, command) for pattern in NOT_RUN)


def runnable(page):
    return list(filter(is_run, commands(page)))


@pytest.fixture(scope="module")
def prepared_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("manual") / "home"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home.parent)
        make_home(home)
    return home


@pytest.mark.slow
def test_each_pages_commands_work_as_written(prepared_home, tmp_path):
    """One test, so that parallel workers do not each make the project."""
    faults = []
    for page in filter(runnable, PAGES):
        home = shutil.copytree(prepared_home, tmp_path / name_of(page), symlinks=True)
        faults += [f"{name_of(page)}: {fault}" for fault in faults_in_running(runnable(page), home)]
    assert not faults, "\n\n".join(faults)


def faults_in_running(lines, home):
    (home / "calls").touch()
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", WRAPPER + "\n".join(lines)],
        cwd=home / "project",
        env={**os.environ, **ENVIRONMENT, "HOME": str(home), "PROFGATE": str(BINARY)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    calls = [call.split(" ", 1) for call in (home / "calls").read_text().splitlines()]
    for status, arguments in calls:
        if int(status) not in next(right for pattern, right in STATUSES if re.match(pattern, arguments)):
            yield f"profgate {arguments}: exit {status}"
    if done.returncode != 0 or len(calls) < sum(line.startswith("profgate ") for line in lines):
        yield f"it stopped after {len(calls)} calls of profgate\n{done.stderr[-2000:]}"


def test_the_commands_that_are_not_run_name_what_exists():
    left_out = [command for page in PAGES for command in commands(page) if not is_run(command)]
    for pattern in NOT_RUN:
        assert any(re.match(pattern, command) for command in left_out), f"no page has {pattern}"
    version = profgate("--version").stdout.split()[1]
    for command in left_out:
        words = shlex.split(command, comments=True)
        assert set(re.findall(r"profgate[-_](\d+\.\d+\.\d+)", command)) <= {version}, command
        for word in words:
            assert not word.startswith(OUR_FOLDERS) or (ROOT / word).exists(), command
        if words[0].startswith(OUR_FOLDERS):
            assert os.access(ROOT / words[0], os.X_OK), command
            for option in (word for word in words if word.startswith("--")):
                assert f'"{option}"' in (ROOT / words[0]).read_text(), command


@cache
def help_of(*words):
    return profgate(*words, "--help").stdout


def test_the_commands_in_sentences_and_tables_have_real_options():
    shown = {found for page in PAGES for found in re.findall(r"`profgate ([^`]+)`", prose(page))}
    shown.remove("snapshot")  # A snapshot's first bytes.
    for command in shown:
        words = command.split(" -- ")[0].split()
        text = help_of(*words[: 2 if words[0] in ("history", "ci", "rules") else 1])
        for option in (word for word in words if word.startswith("--")):
            assert re.search(rf"{option}(?![\w-])", text), command


def test_the_yaml_examples_are_valid_rules_or_inputs_of_the_action():
    inputs = yaml.safe_load((ROOT / "action/action.yml").read_text())["inputs"].keys()
    Path("team.yml").touch()
    examples = [text for page in PAGES for text in blocks(page, "yaml")]
    assert examples
    for text in examples:
        example = yaml.safe_load(text)
        if isinstance(example, list):
            steps = [step for step in example if step.get("uses", "").startswith("profgate/")]
            assert steps and all(step["with"].keys() <= inputs for step in steps), text
        elif "mode" in example:
            assert example.keys() <= inputs, text
        else:
            Path("rules.yml").write_text(text.replace("why this is worth it", "the extra work is wanted"))
            profgate("rules", "check", "rules.yml")
            assert schema_accepts(text), text


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_resolves():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        assert page.read_text().count("```") % 2 == 0, f"{name_of(page)} leaves a block open"
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{name_of(page)}: {link}")
    assert not broken, "\n".join(broken)
