"""What `profgate trend` makes of a store."""

import random
from pathlib import Path
from xml.etree import ElementTree

import pytest
from histories import COSTS, add, add_counts, commit, counted, day, sampled, steps, stored_files, trend
from support import profgate, refusal, with_reason

SLOW = {"render(int)": 400_000}


def write_rules(text):
    Path(".profgate.yml").write_text(f"version: 1\n{text}\n")


def creeping(nights):
    return [{"emit()": 200_000 + 5_000 * night} for night in range(nights)]


def test_one_run_is_no_pass():
    add_counts([{}])
    assert trend()["verdict"] == "inconclusive"


def test_a_new_step_fails_with_its_function_and_commits():
    add_counts([{}, {}, SLOW])
    result = trend(status=1)
    assert steps(result) == {"total Ir": [(2, "fail")], "render(int)": [(2, "fail")]}
    (point,) = result["series"][0]["change_points"]
    assert (point["previous_commit"], point["commit"]) == (commit(1), commit(2))
    assert (point["change"], point["confidence"]) == (0.1, 1)
    assert point["functions"] == [{"name": "render(int)", "before": 300_000, "after": 400_000, "impact": 0.1}]


def test_a_step_is_new_for_seven_runs():
    add_counts([{}] + [SLOW] * 7)
    trend("--since", commit(0), status=1)
    add_counts([SLOW], 8)
    assert steps(trend("--since", commit(0)))["total Ir"] == [(1, "old")]


def test_a_reverted_step_passes_and_a_half_reverted_one_does_not():
    add_counts([{}, SLOW, {"render(int)": 340_000}])
    assert steps(trend(status=1))["total Ir"] == [(1, "fail"), (2, "improved")]
    add_counts([{}], 3)
    assert steps(trend())["total Ir"][0] == (1, "reverted")


def test_the_offered_waivers_accept_this_step_and_no_further_one():
    add_counts([{}, SLOW])
    text = profgate("trend", "store", status=1).stdout
    write_rules(with_reason(text[text.index("accept:") :].split("\n\n")[0]))
    assert steps(trend()) == {"total Ir": [(1, "accepted")], "render(int)": [(1, "accepted")]}
    add_counts([{"render(int)": 500_000}], 2)
    trend(status=1)


@pytest.mark.parametrize(
    ("rules", "status"),
    [
        ("accept: [{function: render, from: 300000, up_to: 400000, reason: r}]", 0),
        ("accept: [{function: render, from: 300000, up_to: 390000, reason: r}]", 1),
        ("accept: [{function: render, from: 350000, up_to: 400000, reason: r}]", 1),
        ("accept: [{function: emit, from: 300000, up_to: 400000, reason: r}]", 1),
        ("accept: [{function: render, from: 300000, up_to: 400000, reason: r, expires: 2020-01-01}]", 1),
        ("ignore: [render]", 0),
        ("trend: {step: {fail: +20%}}\nrules: [{match: render, fail: +50%}]", 0),
        ("trend: {step: {fail: +20%}}", 1),
        ("trend: {step: {fail: +20%}}\nfunctions: {fail: +50%}", 0),
    ],
)
def test_rules(rules, status):
    add_counts([{}, SLOW])
    write_rules(rules)
    trend(status=status)


def test_a_renamed_function_keeps_its_series():
    renamed = {"render(int)": None, "draw(int)": 300_000}
    add_counts([{}, {}, renamed, renamed])
    result = trend()
    (series,) = [one for one in result["series"] if one["former_names"]]
    assert (series["name"], series["former_names"]) == ("draw(int)", ["render(int)"])
    assert series["values"] == [300_000] * 4
    assert steps(result) == {}


def test_cost_that_only_moved_passes():
    add_counts([{}])
    extracted = "fn=parse(char const*)\n1 200000\ncfn=lex()\ncalls=10 1\n1 300000\nfn=lex()\n1 300000\n"
    add(1, counted(COSTS).replace("\nfn=parse(char const*)\n1 500000\n", "\n" + extracted))
    assert steps(trend()) == {"lex()": [(1, "moved")], "parse(char const*)": [(1, "moved")]}


def test_an_unrelated_improvement_hides_no_regression():
    add_counts([{}, {"parse(char const*)": 400_000, **SLOW}])
    assert steps(trend(status=1)) == {"render(int)": [(1, "fail")], "parse(char const*)": [(1, "improved")]}


def test_creep_fails_against_a_pin_while_it_grows():
    add_counts([{}], 0, "--tag", "v1")
    add_counts(creeping(15))
    assert trend()["series"][0]["creep"]["status"] == "warn"
    for since in ("v1", commit(0)[:7], day(0)):
        creep = trend("--since", since, status=1)["series"][0]["creep"]
        assert creep["change"] == pytest.approx(0.07)
        assert [one["name"] for one in creep["functions"]] == ["emit()"]
    trend("--since", day(10))
    write_rules(f"accept: [{with_reason(creep['waiver'])}]")
    assert trend("--since", "v1")["series"][0]["creep"]["status"] == "accepted"
    write_rules("trend: {since: v1}")
    add_counts(creeping(15)[-1:] * 7, 15)
    assert trend()["series"][0]["creep"]["status"] == "old"
    assert "has no run for 'v2'" in refusal("trend", "store", "--since", "v2")


def test_creep_has_the_figures_of_real_nights_and_each_cause_has_one_waiver():
    nights = creeping(15)
    add_counts([*nights, {**nights[-1], **SLOW}])
    result = trend("--since", day(0), status=1)
    creep = result["series"][0]["creep"]
    assert (creep["before"], creep["after"]) == (1_000_000, 1_170_000)
    assert (creep["change"], creep["set_apart"]) == pytest.approx((0.07, 100_000))
    assert [one["name"] for one in creep["functions"]] == ["emit()"]
    text = profgate("trend", "store", "--since", day(0), status=1).stdout
    assert "+17.0% (1,000,000 -> 1,170,000)" in " ".join(text.split())
    for_step, for_creep = with_reason(text[text.index("accept:") :].split("\n\n")[0]).splitlines()[1:]
    write_rules(f"accept:\n{for_step}")
    creep = trend("--since", day(0), status=1)["series"][0]["creep"]
    assert (creep["status"], creep["change"]) == ("fail", pytest.approx(0.07))
    write_rules(f"accept:\n{for_creep}")
    result = trend("--since", day(0), status=1)
    assert {status for _, status in steps(result)["total Ir"]} == {"minor", "fail"}
    assert result["series"][0]["creep"]["status"] == "accepted"


def test_a_change_of_machine_is_marked_and_creep_is_followed_across_it():
    nights = creeping(15)
    add_counts(nights[:8], 0, "--machine", "old")
    add_counts([{**night, "parse(char const*)": 510_000} for night in nights[8:]], 8, "--machine", "new")
    total = trend("--since", day(0), status=1)["series"][0]
    (point,) = [point for point in total["change_points"] if point["status"] != "minor"]
    assert (point["index"], point["status"]) == (8, "environment")
    assert point["note"] == "the machine changed from `old` to `new`"
    assert total["creep"]["change"] == pytest.approx(0.065, abs=0.002)


def test_machines_that_take_turns_are_compared_with_themselves():
    for night in range(24):
        cost = 20_000 * (1.5 if night % 2 else 1) * (1.2 if night >= 18 else 1)
        add(night, sampled({"work": cost}, night), "--machine", "ab"[night % 2])
        if night == 17:
            assert trend()["verdict"] == "pass"
    assert next(iter(steps(trend(status=1)).values())) == [(1, "environment"), (18, "fail")]


def test_sampled_totals_have_the_wider_limit():
    for night in range(14):
        add(night, sampled({f"f{i}": 50_000 * (1.035 if night >= 10 else 1) for i in range(3)}, night))
    assert next(iter(steps(trend()).values())) == [(10, "warn")]


def test_many_noisy_functions_raise_one_alarm_for_one_regression():
    rng = random.Random(1)
    costs = {f"f{i}": rng.uniform(50, 400) for i in range(300)}
    for night in range(20):
        add(night, sampled({**costs, "guilty": 2000 if night < 17 else 4500}, night))
    found = steps(trend(status=1))
    assert {name: points for name, points in found.items() if "total" not in name} == {
        "guilty": [(17, "fail")]
    }


def test_a_step_counts_though_the_total_changes_every_night():
    add_counts([{"emit()": 200_000 + change} for change in (0, -40_000, -35_000, -90_000, -82_000, -55_000)])
    assert steps(trend(status=1))["emit()"][-1] == (5, "fail")


def test_counts_that_differ_for_one_commit_are_noise():
    rng = random.Random(1)
    for night in range(12):
        Path("profile").write_text(
            counted({**COSTS, "emit()": rng.gauss(200_000, 20_000) + night // 11 * 30_000})
        )
        profgate("history", "add", "profile", "--store", "store", "--commit", commit(0), "--date", day(night))
    assert trend()["verdict"] == "pass"


def test_a_rule_on_calls_needs_no_step_in_cost():
    add_counts([{}])
    add(1, counted(COSTS).replace("calls=10", "calls=20"))
    trend()
    write_rules("rules: [{match: emit, metric: calls, fail: +50%}]")
    result = trend(status=1)
    assert steps(result) == {"emit()": [(1, "fail")]}
    (point,) = [point for series in result["series"] for point in series["change_points"]]
    assert (point["metric"], point["before"], point["after"]) == ("calls", 10, 20)
    add_counts([{}], 2)
    assert steps(trend())["emit()"] == [(1, "reverted")]


def test_sampled_cost_that_only_moved_passes_and_a_waiver_covers_a_sampled_step():
    for night in range(16):
        costs = {"parse": 50_000} if night < 11 else {"parse": 30_000, "parse;lex": 20_000}
        add(night, sampled({**costs, "emit": 50_000}, night))
    assert steps(trend())["lex"] == [(11, "moved")]
    for night in range(16, 20):
        add(night, sampled({**costs, "emit": 70_000}, night))
    (point,) = next(one for one in trend(status=1)["series"] if one["name"] == "emit")["change_points"]
    write_rules(f"accept: [{with_reason(point['waiver'])}]")
    assert steps(trend())["emit"] == [(16, "accepted")]


def test_runs_that_cannot_be_compared_keep_their_step():
    add_counts([{}])
    add(1, "# callgrind format\nevents: Ir\nfl=other.cpp\nfn=start\n1 2000000\n")
    (point,) = trend(status=1)["series"][0]["change_points"]
    assert "cannot be compared" in point["note"]


def test_workloads_are_judged_apart():
    add_counts([{}, {}], 0, "--name", "calm")
    add_counts([{}, SLOW], 0, "--name", "slow")
    assert trend(status=1)["summary"].startswith("`slow`: `render(int)`")
    assert trend("--name", "calm")["verdict"] == "pass"
    assert "holds no run of the workload" in refusal("trend", "store", "--name", "other")


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:-9] + b"?" + b[-8:]]
)
@pytest.mark.parametrize(("night", "status", "verdict"), [(1, 0, "pass"), (3, 2, "inconclusive")])
def test_a_damaged_file_is_named_and_is_no_pass_if_it_is_the_newest(damage, night, status, verdict):
    add_counts([{}] * 4)
    path = stored_files()[night]
    path.write_bytes(damage(path.read_bytes()))
    result = trend(status=status)
    assert (result["verdict"], len(result["series"][0]["values"])) == (verdict, 3)
    assert path.name in result["warnings"][0]


def test_formats_agree():
    add_counts([{}, {}, SLOW])
    reports = [f"--report={name}={name}" for name in ("markdown", "junit", "html")]
    text = profgate("trend", "store", "--commit-url", "https://example.com/commit", *reports, status=1).stdout
    assert text.startswith(f"FAIL  render(int) +33.3% at {commit(2)[:7]}\n")
    markdown = Path("markdown").read_text()
    assert "▁▁█" in markdown
    assert f"(https://example.com/commit/{commit(2)})" in markdown
    assert len(ElementTree.parse("junit").findall(".//failure")) == 2
    again = profgate("trend", "store", status=1, env={"PROFGATE_THREADS": "1"}).stdout
    assert again == text


def test_a_total_that_is_always_zero_is_not_listed_until_it_grows():
    def add_allocations(night, count):
        events = "events: Ir allocations system_calls"
        add(night, f"# callgrind format\n{events}\nfn=main\n1 900000 {count} 3\n", "--machine", night // 2)
        text = profgate("trend", "store", "--report", "html=page.html").stdout
        assert "system calls" in text
        return "allocations" in text, "allocations" in Path("page.html").read_text()

    assert [add_allocations(night, 0) for night in range(3)] == [(False, False)] * 3
    assert add_allocations(3, 5) == (True, True)


def test_a_waiver_has_the_short_name_that_a_comparison_gives_it():
    name = (
        "ns::Box<std::vector<int, std::allocator<int> > >::get(std::vector<int, std::allocator<int> > const&)"
    )
    add_counts([{name: 100_000}, {name: 200_000}])
    text = profgate("trend", "store", status=1).stdout
    waivers = text[text.index("accept:") :].split("\n\n")[0]
    assert "ns::Box::get" in waivers and "vector" not in waivers
    write_rules(with_reason(waivers))
    assert steps(trend())[name] == [(1, "accepted")]
