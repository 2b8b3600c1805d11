"""ci/demo, on the binary under test."""

import os
import subprocess
from pathlib import Path

from support import BINARY, ROOT


def demo(binary):
    env = {**os.environ, "PROFGATE": str(binary)}
    return subprocess.run([ROOT / "ci/demo"], env=env, capture_output=True, text=True, timeout=600)


def test_the_gate_passes_the_refactoring_and_fails_the_regression():
    done = demo(BINARY)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [line[:4] for line in done.stdout.splitlines() if line[:4] in ("PASS", "FAIL")] == ["PASS", "FAIL"]
    assert "compute_digest" in done.stdout
    assert "hash_word" in done.stdout
    assert done.stdout.count("suspect:") == 1  # One cause gives one finding.


def test_the_demo_fails_if_the_gate_gives_a_wrong_verdict():
    Path("gate").write_text("#!/bin/sh\nexit 1\n")
    Path("gate").chmod(0o755)
    done = demo("./gate")
    assert done.returncode == 1
    assert "exited 1 on the refactoring" in done.stderr
