"""Runs the real binary, named by the PROFGATE environment variable."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
BINARY = Path(os.environ.get("PROFGATE", ROOT / "build/release/bin/profgate")).resolve()


def profgate(*arguments, status=0, env=None, timeout=120, **options):
    """Run profgate and check its exit status, which may be a tuple of those allowed."""
    done = subprocess.run(
        [BINARY, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        env={**os.environ, **(env or {})},
        **options,
    )
    allowed = status if isinstance(status, tuple) else (status,)
    assert done.returncode in allowed, f"exit {done.returncode}\n{done.stdout[:4000]}\n{done.stderr[:4000]}"
    return done


def as_json(*arguments, **options):
    return json.loads(profgate(*arguments, "--format", "json", **options).stdout)


def refusal(*arguments, **options):
    """Run a command that must exit 2, and return its message."""
    return profgate(*arguments, status=2, **options).stderr


def with_reason(waivers):
    """Waivers as a report offers them, completed as a user would."""
    assert "why this is worth it" in waivers
    return waivers.replace("why this is worth it", "the extra work is wanted")
