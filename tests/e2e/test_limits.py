"""What each kind of limit and waiver does to the verdict, on exact counts."""

from pathlib import Path

import pytest
from changes import failing
from made_up import counted, rules
from support import as_json, profgate, refusal


def program(path, probe="probe", probes=1000, probe_cost=10, render=50_000, test_setup=20_000):
    return counted(
        path,
        {
            "main": (10_000, {"lookup": 100, "render": 10, "test_setup": 1}),
            "lookup": (9_000, {probe: probes}),
            "render": (render, {probe: 100}),
            "test_setup": (test_setup, {}),
            probe: ((probes + 100) * probe_cost, {}),
        },
    )


def compare(status, **changes):
    return as_json("compare", program("base"), program("new", **changes), status=status)


def summary(result):
    return [(f["status"], f["function"], f["rule"]) for f in result["findings"]]


@pytest.mark.parametrize(
    "render, expected",
    [
        (51_000, []),
        (52_000, [("warn", None, "total")]),
        (52_001, [("fail", "render", "total"), ("fail", None, "total")]),
        (53_000, [("fail", "render", "functions"), ("fail", None, "total")]),
    ],
)
def test_counts_are_compared_exactly(render, expected):
    assert summary(compare(1 if render > 52_000 else 0, render=render)) == expected


def test_extra_calls_are_put_down_to_their_caller():
    finding = failing(compare(1, probes=3000))[0]
    assert (finding["function"], finding["path"]) == ("lookup", ["main", "lookup"])
    assert "1,100 -> 3,100" in finding["cause"] and "same cost per call" in finding["cause"]


@pytest.mark.parametrize(
    "rule, changes, base, new",
    [
        ("metric: calls, fail: +5%", {"probes": 1056}, 1100, 1156),
        ("metric: calls, fail: +50", {"probes": 1051}, 1100, 1151),
        ("metric: calls, caller: lookup, fail: +5%", {"probes": 1051}, 1000, 1051),
        ("metric: calls, max: 1099", {}, 1100, 1100),
        ("metric: per_call, fail: +5%", {"probe_cost": 11}, 10, 11),
        ("metric: total, fail: +5%", {"probe_cost": 11}, 11_000, 12_100),
        ("metric: share, max: 10%", {}, 0.11, 0.11),
        ('file: "src/**", fail: +1%', {"probes": 1012}, 11_000, 11_120),
        ("metric: calls, fail: +5%", {"probe": "peek", "probes": 1000}, None, None),
    ],
)
def test_a_rule_judges_its_own_figure(rule, changes, base, new):
    rules(f"rules: [{{name: mine, match: probe, {rule}}}]")
    result = compare(0 if base is None else 1, **changes)
    assert [(f["base"], f["new"]) for f in result["findings"] if f["rule"] == "mine"] == (
        [(base, new)] if base else []
    )


def test_a_rule_follows_a_renamed_function():
    rules("rules: [{match: probe, metric: per_call, fail: +5%}]")
    (finding,) = failing(compare(1, probe="peek", probe_cost=11))
    assert (finding["function"], finding["base_function"]) == ("peek", "probe")


def test_the_last_matching_rule_wins_and_replaces_the_default():
    rules("total: {warn: none, fail: none}", "rules: [{match: 'r*', fail: +1%}, {match: render, fail: +50%}]")
    assert summary(compare(0, render=70_000)) == []
    assert summary(compare(1, render=80_000)) == [("fail", "render", "render")]


def test_ignored_functions_count_for_nothing():
    rules("ignore: ['test_*']")
    assert compare(0, test_setup=900_000)["verdict"] == "pass"
    rules("ignore: ['*']")
    assert "ignore" in refusal("compare", "base", "new")


@pytest.mark.parametrize("rule", ["{match: absent, fail: +5%}", "{match: render, max: 16ms}"])
def test_a_rule_that_judges_nothing_is_reported(rule):
    rules(f"rules: [{rule}]")
    assert [f["status"] for f in compare(0)["findings"]] == ["warn"]
    rules(f"rules: [{rule}]", "policy: {unmatched_rule: fail}")
    assert compare(1)["verdict"] == "fail"


WAIVER = "accept: [{function: probe, metric: calls, from: 1100, up_to: 3200, reason: shorter hash%s}]"


def test_a_waiver_on_a_callee_clears_its_caller_and_the_total():
    rules(WAIVER % "")
    (finding,) = compare(0, probes=3000)["findings"]
    assert (finding["status"], finding["function"]) == ("accepted", "probe")
    assert "shorter hash" in profgate("compare", "base", "new").stdout


def test_a_waiver_is_bounded_spent_once_merged_and_covers_nothing_else():
    rules(WAIVER % "")
    assert "allows up to 3,200" in compare(1, probes=4000)["warnings"][0]
    assert failing(compare(1, probes=3000, render=60_000))[0]["function"] == "render"
    profgate("compare", program("merged", probes=2000), program("next", probes=3000), status=1)
    rules(WAIVER % ", expires: 2020-01-01")
    assert "expired" in compare(1, probes=3000)["warnings"][0]


def test_a_candidate_that_lost_its_work_is_not_a_pass():
    counted("new", {"main": (900, {"lookup": 1}), "lookup": (90, {})})
    result = as_json("compare", program("base"), "new")
    assert result["verdict"] == "inconclusive" and "may have broken" in result["findings"][0]["cause"]
    rules("policy: {inconclusive: fail}")
    profgate("compare", "base", "new", status=1)


def test_each_subfolder_is_a_workload():
    for side, render in (("base", 50_000), ("new", 60_000)):
        program(f"{side}/steady/callgrind.out")
        program(f"{side}/drawing/callgrind.out", render=render)
    result = as_json("compare", "base", "new", "--each", status=1)
    assert {w["name"]: w["verdict"] for w in result["workloads"]} == {"drawing": "fail", "steady": "pass"}
    Path("new/drawing").rename("elsewhere")
    assert "no longer gated: `drawing`" in profgate("compare", "base", "new", "--each").stderr


def test_explain_gives_the_match_the_callers_and_the_rule():
    rules("rules: [{name: few probes, match: probe, metric: per_call, fail: +5%}]")
    text = profgate("explain", "probe", program("base"), program("new", probe="peek", probe_cost=20)).stdout
    for part in (
        "peek",
        "same calls and neighbours",
        "lookup: 1,000 -> 1,000 calls",
        "fail under few probes",
    ):
        assert part in text
    assert "did you mean 'render'" in refusal("explain", "rendre", "base", "new")


@pytest.mark.parametrize(
    "rule, advice",
    [("max: 16ms", "needs a sampled profile"), ("event: cycles, fail: +5%", "`event` and `metric`")],
)
def test_a_rule_that_judges_nothing_says_why(rule, advice):
    Path(".profgate.yml").write_text(f"rules: [{{match: render, {rule}}}]")
    (finding,) = compare(0)["findings"]
    assert finding["status"] == "warn" and advice in finding["advice"]


def test_a_waiver_for_another_baseline_says_that_it_does_not_apply():
    Path(".profgate.yml").write_text("accept: [{function: render, from: 40000, up_to: 70000, reason: old}]")
    assert "is for a baseline of 40,000" in compare(1, render=60_000)["findings"][0]["advice"]


def test_the_only_edit_is_the_suspect_though_it_is_in_no_function():
    hunk = "@@ -7 +7 @@\n-#define FRAMES 5\n+#define FRAMES 6\n"
    Path("diff").write_text(f"+++ b/README.md\n{hunk}+++ b/src/config.h\n{hunk}")
    result = as_json("compare", program("base"), program("new", render=60_000), "--diff", "diff", status=1)
    assert result["findings"][0]["suspect"] == {
        "function": "FRAMES",
        "file": "src/config.h",
        "line": 7,
        "change": "+ #define FRAMES 6",
    }


def test_a_linkers_stub_is_charged_to_its_caller():
    stub = "0x000000000486d368"
    base, new = (
        counted(n, {"main": (9000, {stub: 10}), stub: (c, {})}) for n, c in (("base", 100), ("new", 900))
    )
    assert as_json("compare", base, new, status=1)["findings"][0]["function"] == "main"
