"""The man page and the completion that are generated from the option tables."""

import re
import shutil
import subprocess

import pytest
from support import profgate

# Types a line into an interactive zsh, presses Tab, and prints what the terminal shows.
ZSH_SESSION = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; LISTMAX=999"
zpty -w shell "finish() { zle complete-word; zle -R; print \\\\n\$BUFFER END\$((1+1)) }; zle -N finish"
zpty -w shell "bindkey '^I' finish"
zpty -w -n shell "$2"$'\t'
zpty -r shell seen '*END2*'
zpty -d shell
print -r -- $seen
"""


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    for kind, name in (("man", "profgate.1"), ("bash", "profgate.bash"), ("zsh", "_profgate")):
        (folder / name).write_text(profgate("generate", kind).stdout)
    return folder


@pytest.fixture(scope="module")
def options():
    """The long options of each command, or of each of its verbs."""
    found = {}
    for command in re.findall(r"^  (\w+) ", profgate("--help").stdout, re.MULTILINE):
        usage = profgate(command, "--help").stdout.split("\n\n")[0]
        for page in re.findall(rf"profgate ({command}(?: [a-z]+)?)", usage):
            text = profgate(*page.split(), "--help").stdout
            found[page] = set(re.findall(r"^  (?:-\w \[ )?(--[\w-]+)", text, re.MULTILINE))
    assert "--rules" in found["compare"] and "--store" in found["history add"]
    return found


def bash_completions(generated, line):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _profgate "$1" "${@: -1}" "${@: -2:1}"'
    command = ["bash", "-c", script + '; echo "${COMPREPLY[@]}"', generated / "profgate.bash"]
    return set(subprocess.check_output([*command, "profgate", *line.split(" ")], text=True).split())


def test_the_man_page_has_every_option_under_its_command(generated, options):
    page = (generated / "profgate.1").read_text().replace("\\-", "-")
    sections = dict(section.split("\n", 1) for section in page.split("\n.SS ")[1:])
    listed = {
        name: set(re.findall(r"\.TP\n\\fB(?:-\w, )?(--[\w-]+)", text)) for name, text in sections.items()
    }
    assert listed == {name: names - {"--help"} for name, names in options.items()}
    assert "\\fB-o, --output\\fR \\fIFILE\\fR\nwrite the report here" in sections["compare"]


def test_bash_offers_every_option(generated, options):
    assert {page: bash_completions(generated, f"{page} --") for page in options} == options


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("re", {"record", "report"}),
        ("history ", {"add", "backfill", "list", "prune"}),
        ("compare a b --format j", {"json", "junit"}),
        ("compare -f bench", {"bencher", "benchmark-action"}),
        ("run --tool g", {"gcov", "gprof"}),
        ("compare --rules ", set()),
        ("record -- app --", set()),
    ],
)
def test_bash_completes(generated, line, expected):
    assert bash_completions(generated, line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("comp", "compare"),
        ("history pr", "history prune"),
        ("history prune --dry", "history prune --dry-run"),
        ("compare a b --format sar", "compare a b --format sarif"),
    ],
)
def test_zsh_completes(generated, line, expected):
    if not shutil.which("zsh"):
        pytest.skip("zsh is not on PATH")
    command = ["zsh", "-fc", ZSH_SESSION, "zsh", generated, f"profgate {line}"]
    shown = subprocess.check_output(command, text=True, timeout=60)
    assert re.search(rf"\nprofgate {expected} +END2", shown), shown
