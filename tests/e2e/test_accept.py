"""`profgate accept` and `--base-rules`, judged by what `compare` says afterwards."""

from pathlib import Path

import pytest
import yaml
from support import as_json, profgate, refusal

RULES = Path(".profgate.yml")
BASE = {"parse": 400_000, "render": 400_000, "store": 200_000}


def callgrind(path, costs):
    """Exact instruction counts for functions that main calls once each."""
    lines = ["# callgrind format", "events: Ir", "fl=app.c", "fn=main", "1 10"]
    for name, cost in costs.items():
        lines += [f"cfn={name}", "calls=1 1", f"1 {cost}"]
    for name, cost in costs.items():
        lines += [f"fn={name}", f"1 {cost}"]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join([*lines, f"totals: {10 + sum(costs.values())}", ""]))
    return path


def sides(**changes):
    return callgrind("base.out", BASE), callgrind("new.out", BASE | changes)


def waivers():
    return yaml.safe_load(RULES.read_text())["accept"]


def test_a_waiver_is_bounded_shown_and_spent_once_merged():
    base, new = sides(parse=500_000)
    profgate("compare", base, new, status=1)
    profgate("accept", base, new, "--reason", "validates input", "--expires", "2999-01-01")
    assert waivers() == [
        {
            "function": "parse",
            "metric": "self",
            "event": "Ir",
            "from": 400_000,
            "up_to": 505_000,
            "reason": "validates input",
            "expires": "2999-01-01",
        }
    ]
    assert "validates input" in profgate("compare", base, new).stdout
    profgate("compare", base, callgrind("worse.out", BASE | {"parse": 560_000}), status=1)
    merged = callgrind("merged.out", BASE | {"parse": 450_000})
    profgate("compare", merged, new, status=1)


def test_a_total_is_waived_only_if_it_still_fails():
    small = [f"step{n}" for n in range(50)]
    base = callgrind("base.out", BASE | dict.fromkeys(small, 100_000))
    new = callgrind("new.out", BASE | dict.fromkeys(small, 104_000) | {"parse": 600_000})
    profgate("accept", base, new, "--reason", "r", "--margin", "0")
    assert [w.get("function", w.get("total")) for w in waivers()] == ["parse", "Ir"]
    profgate("compare", base, new)


def test_a_change_to_everything_is_refused():
    names = [f"step{n}" for n in range(600)]
    base, new = callgrind("a.out", dict.fromkeys(names, 100)), callgrind("b.out", dict.fromkeys(names, 200))
    RULES.write_text("rules: [{match: step*, fail: +1%}]")
    assert "more than 500 waivers" in refusal("accept", base, new, "--reason", "r")
    assert "accept" not in RULES.read_text()


def test_only_the_named_function_is_accepted():
    base, new = sides(parse=500_000, render=500_000)
    done = profgate("accept", base, new, "--reason", "r", "--function", "render", status=1)
    assert "parse" in done.stderr
    assert [w["function"] for w in waivers()] == ["render"]
    assert "no failing finding" in refusal("accept", base, new, "--reason", "r", "--function", "store")


@pytest.mark.parametrize(
    "rule",
    [
        "{match: store, max: 201000}",
        "{match: store, max: 1000}",
        "{match: store, metric: share, max: 20%}",
        "{match: store, metric: per_call, fail: +0.5%}",
        "{match: main, metric: total, fail: +1000}",
        "{match: store, caller: main, metric: total, fail: +0.5%}",
    ],
)
def test_any_limit_of_a_rule_can_be_waived(rule):
    base, new = sides(store=204_000)
    RULES.write_text(f"rules: [{rule}]\n")
    profgate("compare", base, new, status=1)
    profgate("accept", base, new, "--reason", "r")
    assert len(waivers()) == 1
    profgate("compare", base, new)


@pytest.mark.parametrize("name", ["Vec::operator*(double) const", 'a"}, {b: #c', "what?*", "/x/"])
def test_any_name_is_waived_as_itself(name):
    base, new = callgrind("a.out", BASE | {name: 100_000}), callgrind("b.out", BASE | {name: 200_000})
    profgate("accept", base, new, "--reason", 'x"\nhot: 1%')
    assert yaml.safe_load(RULES.read_text()).keys() == {"version", "accept"}
    findings = as_json("compare", base, new)["findings"]
    assert [f["function"] for f in findings if f["status"] == "accepted" and f["function"]] == [name]


def test_sampled_growth_is_waived_with_room_for_its_noise():
    Path("a.folded").write_text("main;parse 4001\nmain;render 3999\n")
    Path("b.folded").write_text("main;parse 6007\nmain;render 4003\n")
    profgate("accept", "a.folded", "b.folded", "--reason", "r", "--margin", "0%")
    assert waivers()[0]["up_to"] > 6100
    profgate("compare", "a.folded", "b.folded")


def test_too_little_data_cannot_be_waived():
    Path("a.folded").write_text("main;parse 7\nmain;render 4\n")
    RULES.write_text("extends: strict\n")
    assert (
        "too little evidence" in profgate("accept", "a.folded", "a.folded", "--reason", "r", status=1).stderr
    )
    assert RULES.read_text() == "extends: strict\n"


def test_each_workload_gets_its_own_waiver():
    for workload, cost in (("small", 500_000), ("large", 600_000)):
        callgrind(f"base/{workload}/callgrind.out", BASE)
        callgrind(f"new/{workload}/callgrind.out", BASE | {"parse": cost})
    profgate("accept", "base", "new", "--each", "--reason", "r")
    assert {w["workload"]: w["up_to"] for w in waivers()} == {"small": 505_000, "large": 606_000}
    profgate("compare", "base", "new", "--each")


def test_the_file_at_the_git_root_keeps_its_bytes():
    base, new = sides(parse=500_000)
    Path(".git").mkdir()
    Path("sub").mkdir()
    command = ("accept", f"../{base}", f"../{new}", "--reason", "r")
    assert "function: parse" in profgate(*command, "--dry-run", cwd="sub").stdout
    assert not RULES.exists()
    profgate(*command, cwd="sub")
    assert len(waivers()) == 1

    before = b"\xef\xbb\xbf# caf\xc3\xa9\r\nhot:   90%   # wide\r\n"
    RULES.write_bytes(before)
    profgate(*command, cwd="sub")
    after = RULES.read_bytes()
    assert after.startswith(before + b"accept:\r\n  - {function: parse")
    assert after.endswith(b"}\r\n")
    assert "nothing to accept" in profgate(*command, cwd="sub").stdout
    assert RULES.read_bytes() == after


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "needs a reason"),
        (["--reason", " "], "needs a reason"),
        (["--reason", "r", "--expires", "2001-01-01"], "--expires"),
        (["--reason", "r", "--margin", "lots"], "--margin"),
        (["--reason", "r", "--rules", "strict"], "need a rules file"),
    ],
)
def test_bad_options_write_nothing(options, message):
    assert message in refusal("accept", *sides(parse=500_000), *options)
    assert not RULES.exists()


def test_a_change_can_waive_but_not_loosen_its_own_gate():
    base, new = sides(parse=500_000)
    Path("base.yml").write_text("version: 1\n")
    RULES.write_text("total: none\nfunctions: none\n")
    gated = (base, new, "--base-rules", "base.yml")
    assert "total.fail" in profgate("compare", *gated, status=1).stdout
    profgate("accept", *gated, "--reason", "r")
    assert "New waiver" in profgate("compare", *gated).stdout
    profgate("compare", *gated, "--no-new-waivers", status=1)
