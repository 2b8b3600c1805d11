"""Verdicts on sampled time, and on counts that vary."""

import random

import pytest
from changes import failing
from made_up import counted, rules, sampled
from support import as_json, profgate

USUAL = {"hash": 41, "rotate": 21, "write": 9, "read": 7, "other": 14}


def scaled(samples, factor, **more):
    return {name: round(count * factor * more.get(name, 1)) for name, count in samples.items()}


def compare(base, new, *options, status=0):
    return as_json("compare", sampled("base", base), sampled("new", new), *options, status=status)


def test_a_short_run_cannot_pass_and_says_how_much_to_record():
    result = compare(USUAL, USUAL)
    assert result["verdict"] == "inconclusive"
    assert (
        "runs a side" in result["findings"][0]["advice"]
        and "--confidence none" in result["findings"][0]["advice"]
    )
    assert compare(USUAL, USUAL, "--confidence", "none")["verdict"] == "pass"


def test_a_long_run_passes_and_says_what_it_could_have_missed():
    profgate("compare", sampled("base", scaled(USUAL, 200)), sampled("new", scaled(USUAL, 200)))
    assert "could hide a rise" in profgate("compare", "base", "new").stdout
    assert as_json("compare", "base", "new")["verdict"] == "pass"


def test_weak_evidence_names_the_function_without_failing():
    slower = scaled(USUAL, 1, hash=1.65)
    first = compare(USUAL, slower)["findings"][0]
    assert (first["status"], first["function"]) == ("inconclusive", "hash")
    assert failing(compare(USUAL, slower, "--confidence", "none", status=1))[0]["function"] == "hash"


def test_a_rule_for_one_function_needs_less_evidence():
    slower = scaled(USUAL, 1, write=2.9)
    assert compare(USUAL, slower)["verdict"] == "inconclusive"
    rules("rules: [{match: write, fail: +10%}]")
    assert failing(compare(USUAL, slower, status=1))[0]["function"] == "write"


def test_a_slower_machine_is_not_a_regression_and_does_not_hide_one():
    base = scaled(USUAL, 100)
    assert compare(base, scaled(base, 1.3))["verdict"] == "inconclusive"
    assert failing(compare(base, scaled(base, 1.3, rotate=1.5), status=1))[0]["function"] == "rotate"
    # A busy machine has been seen to slow every function by 78%.
    assert compare(base, scaled(base, 1.78))["verdict"] == "inconclusive"
    assert failing(compare(base, scaled(base, 2), status=1))[-1]["rule"] == "total_time"


def test_one_wild_run_is_not_a_regression():
    for run, count in enumerate([19, 17, 62, 20, 18]):
        sampled(f"base/{run}.txt", {**USUAL, "rotate": 17 + run})
        sampled(f"new/{run}.txt", {**USUAL, "rotate": count})
    assert as_json("compare", "base", "new")["verdict"] == "inconclusive"


def test_a_clone_that_gprof_lists_under_another_neighbour_has_only_moved():
    sampled(
        "base", {"getc": 900, "putc": 300, "hash": 800}, {"getc": 5_000_108, "putc": 3_000_000, "hash": 7}
    )
    sampled("new", {"getc": 400, "putc": 800, "hash": 800}, {"getc": 5_000_000, "putc": 3_000_108, "hash": 7})
    assert "moved from getc to putc" in profgate("compare", "base", "new").stdout


def test_unchanged_counts_never_excuse_time():
    for side, factor in (("base", 1), ("new", 3)):
        counted(f"{side}/callgrind.out", {"main": (10, {"hash": 100}), "hash": (1000, {})})
        sampled(f"{side}/gprof.txt", scaled(USUAL, 1, hash=factor))
    assert failing(as_json("compare", "base", "new", status=1))[0]["event"] == "time"


@pytest.mark.parametrize("new, verdict", [((1100, 950, 1070), "inconclusive"), ((3000, 3100, 2900), "fail")])
def test_counts_that_vary_between_runs_are_noisy(new, verdict):
    for side, costs in (("base", (1000, 1080, 930)), ("new", new)):
        for run, cost in enumerate(costs):
            counted(f"{side}/callgrind.out.{run}", {"main": (10, {"poll": 100}), "poll": (cost, {})})
    assert as_json("compare", "base", "new", status=(0, 1))["verdict"] == verdict


@pytest.mark.parametrize("functions, speed", [(5, 1), (300, 1), (8, 1.3)])
def test_noise_alone_rarely_fails(functions, speed):
    draw = random.Random(functions)
    names = [f"f{i}" for i in range(functions)]
    weights = [1 / (i + 1) for i in range(functions)]
    failures = 0
    for _ in range(50):
        for side, count in (("base", 2000), ("new", round(2000 * speed))):
            layout = [weight * draw.gauss(1, 0.035) for weight in weights]
            hits = draw.choices(names, layout, k=count)
            sampled(side, {name: hits.count(name) for name in set(hits)})
        failures += profgate("compare", "base", "new", status=(0, 1)).returncode
    assert failures <= 1
