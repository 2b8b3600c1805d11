"""Profiles that were recorded on another machine, or too briefly."""

import os
import shutil
import subprocess

import pytest
from gcov_support import write
from recording import build
from support import as_json, profgate

LIBC = "/usr/lib/x86_64-linux-gnu/libc.so.6"


def scan(path, routine, per_call, own=260_000, calls=20_000, library=LIBC):
    return write(
        path,
        f"events: Ir\nob=/w/app\nfl=app.c\nfn=scan\n3 {own}\ncob={library}\ncfn={routine}\ncalls={calls} 0\n"
        f"3 {calls * per_call}\nob={library}\nfl=???\nfn={routine}\n0 {calls * per_call}\n",
    )


@pytest.mark.parametrize(
    ("routine", "per_call", "change", "verdict"),
    [
        ("__strlen_sse2", 330, {}, "inconclusive"),
        ("__strlen_evex", 100, {}, "pass"),
        ("__strlen_evex", 100, {"own": 1_000_000}, "inconclusive"),
        ("__strlen_sse2", 330, {"own": 1_000_000}, "fail"),
        ("__strlen_sse2", 330, {"calls": 40_000}, "fail"),
        ("__strlen_avx2", 330, {"library": "/lib/libc-2.31.so"}, "inconclusive"),
    ],
    ids=["slower", "faster", "faster-hides", "own-code", "more-calls", "other-build"],
)
def test_another_variant_of_libc_is_not_the_users_regression(routine, per_call, change, verdict):
    sides = scan("base", "__strlen_avx2", 198), scan("new", routine, per_call, **change)
    result = as_json("compare", *sides, status=(0, 1))
    assert result["verdict"] == verdict
    assert any("C library differs" in warning for warning in result["warnings"])


def test_longer_strings_or_the_users_own_variants_still_fail():
    profgate("compare", scan("base", "__strlen_avx2", 198), scan("new", "__strlen_avx2", 330), status=1)
    own = {"library": "/w/app"}
    profgate("compare", scan("base", "sum_avx2", 198, **own), scan("new", "sum_sse2", 330, **own), status=1)


def test_calls_that_grew_are_named_when_there_are_no_samples():
    def report(path, calls):
        return write(
            path,
            "Flat profile:\n\nEach sample counts as 0.01 seconds.\n no time accumulated\n\n"
            "  %   cumulative   self              self     total\n"
            " time   seconds   seconds    calls  Ts/call  Ts/call  name\n"
            f"  0.00      0.00     0.00 {calls:8}     0.00     0.00  grind\n"
            "  0.00      0.00     0.00       10     0.00     0.00  sift\n",
        )

    text = " ".join(profgate("compare", report("base", 5000), report("new", 50000)).stdout.split())
    assert text.startswith("INCONCLUSIVE")
    assert "grind 5,000 -> 50,000 (+900%)" in text.replace("`", "")
    assert "sift" not in text


@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
def test_a_larger_environment_is_no_regression_of_a_short_program():
    app = build(".")
    jobs = {"base": (1000, 0), "variables": (1000, 40), "work": (4000, 40)}
    for name, (rounds, variables) in jobs.items():
        env = os.environ | {f"JOB_{number}": "x" for number in range(variables)}
        callgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={name}"]
        subprocess.run([*callgrind, app, str(rounds)], env=env, check=True, capture_output=True)
    result = as_json("compare", "base", "variables")
    assert result["verdict"] == "inconclusive" and "loader's start-up" in result["findings"][0]["advice"]
    assert as_json("compare", "base", "work", status=1)["findings"][0]["function"] == "churn"
