"""profgate run --base and --new."""

import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from recording import GCOV, GPROF, SHY, build, script, total, without_profilers
from support import BINARY, as_json, profgate, refusal, with_reason


def sides(*flags, extra=0):
    build("base", *flags)
    build("new", *flags, f"-DEXTRA={extra}")
    return [
        "run",
        "--base",
        "./app 100000",
        "--new",
        "./app 100000",
        "--base-dir",
        "base",
        "--new-dir",
        "new",
    ]


def test_counts_fail_once_they_have_repeated():
    result = as_json(*sides(*GCOV, extra=3), "--save-base", "a", "--save-new", "b", "--name", "w", status=1)
    assert result["workloads"][0]["name"] == "w"
    assert total(result, "work")["base_runs"] == total(result, "cpu_time")["new_runs"] >= 2
    assert as_json("compare", "a", "b", status=1)["findings"][0] == result["findings"][0]


@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
def test_an_ordinary_build_fails_by_its_instructions():
    result = as_json(*sides(extra=30), "--budget", "10m", status=1)
    assert result["findings"][0]["function"] == "churn"
    assert total(result, "instructions")["base_runs"] == 2


def test_a_pass_has_judged_time_and_minds_no_difference_in_the_commands():
    base, new = build("base", *GCOV), build("new", *GCOV)
    result = as_json("run", "--base", base, "--new", f"'{new}' 1000")
    assert (result["verdict"], result["warnings"]) == ("pass", [])
    assert total(result, "cpu_time")["base_runs"] >= 3


def test_equal_counts_do_not_pass_when_the_budget_leaves_time_unjudged():
    app = build("build", *GCOV)
    result = as_json("run", "--base", app, "--new", app, "--budget", "1ms")
    assert result["verdict"] == "inconclusive"
    assert any("--budget" in warning for warning in result["warnings"])


def test_time_fails_where_no_profiler_sees_it():
    app = build("build", source=SHY)
    commands = [
        "--base",
        f"{app} 20000000",
        "--new",
        f"{app} 30000000",
        "--save-base",
        "a",
        "--save-new",
        "b",
    ]
    result = as_json("run", *commands, env=without_profilers(), status=1)
    assert result["findings"][0]["rule"] == "total_time"
    # The snapshots know that they were made in pairs, which gives another figure than their means.
    assert as_json("compare", "a", "b", status=1)["findings"][0]["new"] == result["findings"][0]["new"]


def test_a_very_short_run_is_said_to_be_mostly_start_up():
    profgate("record", "--output", "a", "--runs", 1, "--", build("build", *GCOV))
    assert "mostly start-up" in total(as_json("compare", "a", "a"), "cpu_time")["note"]


def test_the_waiver_that_a_failure_prints_can_be_pasted():
    arguments = sides(*GCOV, extra=30)
    report = profgate(*arguments, status=1).stdout
    Path(".profgate.yml").write_text(with_reason(report[report.index("accept:") :]))
    assert as_json(*arguments)["findings"][0]["status"] == "accepted"


def test_each_pair_runs_both_sides_and_the_order_varies():
    app = build("build", *GCOV)
    for _ in range(8):
        profgate("run", "--base", f"printf b >> order; {app}", "--new", f"printf n >> order; {app}")
    order = Path("order").read_text()
    assert {order[i : i + 2] for i in range(0, len(order), 2)} == {"bn", "nb"}


def test_both_sides_get_one_environment():
    app = build("build", *GCOV)
    profgate("run", "--base", f"env > base.env; {app}", "--new", f"env > new.env; {app}")
    assert Path("base.env").read_text() == Path("new.env").read_text()


def test_gmon_files_go_to_their_own_side_of_two_alike_programs():
    build("base", *GPROF)
    build("new", *GPROF)
    base, new = script("b", "cd base; ./app 100"), script("n", "cd new; ./app 300")
    profgate("run", "--base", base, "--new", new, "--budget", "1s", "--save-new", "saved", status=(0, 1))
    assert {f["name"]: f["calls"] for f in as_json("show", "saved")["functions"]}["step"] == 300


def test_progress_is_redrawn_only_on_a_terminal():
    arguments = sides(*GCOV, extra=50)
    log = profgate(*arguments, status=1).stderr
    assert all(re.match(r"\[\d{2,}s\] ", line) for line in log.splitlines())  # Only on a very slow machine.
    screen, terminal = pty.openpty()
    subprocess.run([BINARY, *arguments], stdout=subprocess.DEVNULL, stderr=terminal, timeout=120)
    assert b"run 1: the baseline command" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("option", ["--output=file/report.txt", "--report=json=."])
def test_a_report_that_cannot_be_written_is_refused_before_any_run(option):
    Path("file").touch()
    assert "cannot write" in refusal("run", "--base", "touch ran", "--new", "touch ran", option)
    assert not Path("ran").exists()


def test_sides_with_different_instrumentation_are_refused():
    message = refusal("run", "--base", build("base"), "--new", build("new", *GCOV))
    assert "the candidate command wrote a gcov profile, and the baseline command did not" in message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--base", "true"], "give either"),
        (["--base", "true", "--new", "true", "--against", "HEAD"], "give either"),
        (["--base", "true", "--new", "true", "--budget", "soon"], "--budget needs a time"),
        (["--base", "true", "--new", "true", "--new-dir", "missing"], "does not exist: missing"),
        (["--base", "true", "--new", "exit 4", "--save-base", "a"], "the candidate command"),
        (["--base", "sleep 600", "--new", "true", "--timeout", "0.2"], "timed out"),
    ],
)
def test_mistakes_are_exit_2(arguments, message):
    assert message in refusal("run", *arguments)
    assert os.listdir() == []
