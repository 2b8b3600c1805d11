"""Sides that look comparable, and are not."""

import subprocess
from pathlib import Path

import pytest
from support import DATA, profgate, refusal

SOURCE = "volatile int sink;\nint main(void) { for (int i = 0; i < 99999; ++i) sink = i; }\n"


@pytest.mark.parametrize("other", [["-pg"], ["--coverage", "-pg"]])
def test_builds_with_different_instrumentation(other):
    Path("app.c").write_text(SOURCE)
    for side, flags in (("base", ["--coverage"]), ("new", other)):
        subprocess.run(["gcc", *flags, "app.c", "-o", side], check=True)
        profgate("record", "--runs", "1", "--output", f"{side}.snapshot", "--", f"./{side}")
    assert "no metric in common" in refusal("compare", "base.snapshot", "new.snapshot")


def test_two_of_gcovs_reports_of_one_run():
    case = DATA / "gcov" / "gcc-12"
    assert "one format" in refusal("compare", case / "json", case / "lcov.info")
