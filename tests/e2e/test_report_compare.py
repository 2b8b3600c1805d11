"""The reports of a real comparison: saving loses nothing, and the waiver on offer works."""

import re
from pathlib import Path

import pytest
from saved_results import FORMATS, SOURCE_URL
from support import profgate, with_reason


def write_sides(name):
    others = b"".join(b"main;f%d %d\n" % (i, 100_000 + 7 * i) for i in range(30))
    for side, cost in (("base", 1_000_000), ("new", 3_000_000)):
        Path(side).mkdir()
        for run in range(3):
            Path(side, f"{run}.folded").write_bytes(others + b"main;%s %d\n" % (name, cost + run * run))


def test_a_saved_result_renders_byte_for_byte_as_compare_does():
    write_sides(b"caf\xe9" * 14 + b"<\xc3\xa9>")  # Not all UTF-8, and long only while it holds its bad bytes.
    profgate("compare", "base", "new", "--report", "json=saved.json", status=1)
    for name in FORMATS:
        options = ["--format", name, "--source-url", SOURCE_URL]
        direct = profgate("compare", "base", "new", *options, status=1)
        again = profgate("report", "saved.json", *options, status=1)
        assert (again.stdout, again.stderr) == (direct.stdout, direct.stderr), name


@pytest.mark.parametrize("name", ["hot", 'operator*(char const*, "a": {b}) #1', "`quoted`[0]"])
def test_the_waiver_in_the_comment_makes_the_gate_pass(name):
    write_sides(name.encode())
    comment = profgate("compare", "base", "new", "--format", "markdown", status=1).stdout
    (entry,) = re.findall(r"^```yaml\n(.*?)^```", comment, re.DOTALL | re.MULTILINE)
    Path(".profgate.yml").write_text("version: 1\n" + entry)
    assert "your own reason" in profgate("compare", "base", "new", status=1).stdout
    assert "placeholder" in profgate("rules", "check", status=2).stderr
    Path(".profgate.yml").write_text("version: 1\n" + with_reason(entry))
    comment = profgate("compare", "base", "new", "--format", "markdown").stdout
    assert "Accepted by a waiver" in comment and "the extra work is wanted" in comment


def test_a_guilty_line_may_lack_its_file():
    for side, cost in [("base", 1000), ("new", 2000)]:
        Path(side).write_text(f"# callgrind format\nevents: Ir\nfn=work\n7 {cost}\n")
    rows = [line.split() for line in profgate("compare", "base", "new", status=1).stdout.splitlines()]
    assert [row for row in rows if "->" in row][-1][-3:] == ["1,000", "->", "2,000"]
