"""The commands of docs/comparing.md and docs/formats.md, as they are shown."""

import os
import re
import shutil
import subprocess

import pytest
from gcov_support import shell, write
from support import BINARY, ROOT

PROGRAM = "volatile long sum;\nint main(void) {{ for (long i = 0; i < {}; i++) sum += i; }}\n"


def blocks(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def run(block, status=0, cwd=None):
    env = {**os.environ, "PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", block], env=env, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("block", blocks("formats.md"), ids=lambda block: block.split()[1])
def test_formats(block):
    assert run(block, cwd=ROOT)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_comparing():
    record, compare, with_diff, workloads = blocks("comparing.md")
    write("app.c", PROGRAM.format(100_000))
    shell("git init -b main && git add app.c && git -c user.name=t -c user.email=t@t commit -m base")
    shell("gcc -g app.c -o app-old")
    write("app.c", PROGRAM.format(200_000))
    shell("gcc -g app.c -o app-new")
    run(record)
    assert run(compare, status=1).startswith("FAIL")
    assert "suspect" in run(with_diff, status=1)

    write("ingest.txt", "")
    write("query.txt", "")
    report = run(workloads, status=1)
    assert "ingest" in report and "query" in report
