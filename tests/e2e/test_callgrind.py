"""Reading the output of callgrind and cachegrind."""

import re
import shutil
from pathlib import Path

import pytest
from gcov_support import costs, raw, rows, shell, write
from support import DATA, refusal

CALLGRIND = DATA / "callgrind"
PLAIN = (CALLGRIND / "plain/out").read_text()
TINY = "events: Ir\nfl=a.c\nfn=f\n1 5\n"


def figures(profile):
    return {name: (f["calls"], f["self"]["Ir"], f["total"]["Ir"]) for name, f in rows(profile).items()}


def assert_recursive_program(profile):
    found = figures(profile)
    assert [found[name][0] for name in ("fib", "even", "odd")] == [465 + 177, 51, 50]
    assert found["fib"][2] == found["fib"][1]
    assert found["even"][2] == found["even"][1] + found["odd"][1]
    assert found["odd"][1] < found["odd"][2] <= found["even"][2]
    assert not [name for name in found if "'" in name]
    assert profile["runs"] == 1


@pytest.mark.parametrize("case", sorted(path.name for path in CALLGRIND.iterdir() if path.is_dir()))
def test_every_way_of_dumping_gives_the_same_costs(case):
    profile = raw(CALLGRIND / case)
    assert_recursive_program(profile)
    assert [costs(profile, "Ir")[name] for name in ("fib", "even", "odd")] == [10264, 659, 650]
    assert (Path(rows(profile)["fib"]["file"]).name, rows(profile)["fib"]["line"]) == ("recursive.c", 7)


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_the_installed_valgrind():
    shell(f"gcc -g -pthread '{CALLGRIND}/recursive.c' -o app")
    shell("valgrind --tool=callgrind --collect-systime=yes --callgrind-out-file=calls ./app")
    shell("valgrind --tool=cachegrind --cachegrind-out-file=cache ./app")
    calls, cache = raw("calls"), raw("cache")
    assert_recursive_program(calls)
    kinds = [(metric["name"], metric["kind"]) for metric in calls["metrics"]]
    assert kinds == [("Ir", "exact"), ("sysCount", "exact"), ("sysTime", "sampled")]
    assert costs(cache, "Ir")["fib"] == costs(calls, "Ir")["fib"]
    assert rows(cache)["fib"]["calls"] is None


def test_one_pid_in_two_containers_is_two_runs():
    write("runs/first", PLAIN)
    write("runs/second", PLAIN)
    assert raw("runs")["runs"] == 2


def test_different_commands_are_parts_of_one_run():
    write("run/first", PLAIN)
    write("run/second", re.sub(r"cmd:.*", "cmd:  sh -c 'two\n3 lines'", PLAIN))
    profile = raw("run")
    assert (profile["runs"], rows(profile)["odd"]["calls"]) == (1, 100)


def test_inlined_code_belongs_to_the_function_and_keeps_its_lines():
    text = "events: Ir Dr\nfl=a.c\nfn=f\n3 1\nfi=b.h\n+7 0x10 2\n* 4 .\nfe=a.c\n-7 2\nfn=g\n9 1\n"
    profile = raw(write("out", text))
    assert rows(profile)["f"]["self"] == {"Ir": 23, "Dr": 2}
    assert [(x["file"], x["line"], x["cost"]) for x in profile["lines"]] == [
        ("b.h", 10, 20),
        ("a.c", 3, 3),
        ("a.c", 9, 1),
    ]


def test_cachegrind_functions_live_in_their_source_file_not_in_a_header():
    text = "cmd: app\nevents: Ir\nfl=a.h\nfn=f\n1 90\nfl=z.c\nfn=f\n7 10\nsummary: 100\n"
    (function,) = raw(write("out", text))["functions"]
    assert (function["file"], function["line"], function["self"]["Ir"]) == ("z.c", 7, 100)


@pytest.mark.parametrize("name", ["(below main)", "<Foo<'a> as Bar<&'static str>>::go", "f()::'lambda'()"])
def test_only_context_suffixes_are_removed(name):
    text = f"events: Ir\nfn={name}\n1 5\nfn={name}'2'main\n1 2\n"
    assert costs(raw(write("out", text)), "Ir") == {name: 7}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN[: PLAIN.rindex("\nfn=")], "'totals:' line is missing"),
        (PLAIN[:60], "no 'events:' line"),
        (PLAIN.replace("totals: ", "totals: 1"), "but 'totals:' says"),
        ("cmd: app\n" + TINY, "'summary:' line is missing"),
        ("cmd: app\n" + TINY + "summary: 6\n", "add up to 5"),
        (TINY + "2 1 1\n", "more counts than events"),
        (TINY + "2 1x\n", "expected a number"),
        (TINY + "fn=(4)\n", "never defined"),
        (TINY + "cfn=g\ncalls=1 1\n", "cost of the calls"),
        (TINY + "events: Dr\n", "other events"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_damaged_file_is_refused(text, message):
    assert message in refusal("show", write("out", text))
