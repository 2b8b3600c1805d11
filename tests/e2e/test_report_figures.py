"""A figure has one value wherever it appears, and none is shown that means nothing."""

import json
import re
from pathlib import Path

import pytest
from browser import chromium, open_page  # noqa: F401
from made_up import counted, rules, write
from saved_results import FORMATS, breakdown, finding, render, result, row, total, workload
from suites import STEADY, benchmark_file, entry, timed_suite
from support import as_json, profgate, with_reason

# ruff: noqa: F811

LONG = "ns::Box<std::vector<int, std::allocator<int> > >::get(std::vector<int, std::allocator<int> > const&)"


def two_runs_a_side():
    """The means end in a half, where ways of rounding differ."""
    for side, costs in (("base", (200_000, 200_001)), ("new", (350_002, 350_003))):
        for run, cost in enumerate(costs):
            counted(f"{side}/callgrind.out.{run}", {"main": (100_000, {"parse": 8}), "parse": (cost, {})})
    profgate("compare", "base", "new", *(f"--report={form}=report.{form}" for form in FORMATS), status=1)
    return {form: Path(f"report.{form}").read_text() for form in FORMATS}


def test_a_figure_has_one_value_in_every_format():
    reports = two_runs_a_side()
    saved = json.loads(reports["json"])
    (parts,) = saved["workloads"][0]["breakdowns"]
    for items in (saved["findings"], parts["functions"], parts["flame"]):
        assert [(one["base"], one["new"]) for one in items if one["function"] == "parse"] == [
            (200_000.5, 350_002.5)
        ]
    assert json.loads(reports["bencher"])["total"]["Ir"]["value"] == 450_002.5
    assert json.loads(reports["benchmark-action"])[0]["value"] == 450_002.5
    worded = {
        form: text for form, text in reports.items() if form not in ("json", "bencher", "benchmark-action")
    }
    worded["explain"] = profgate("explain", "parse", "base", "new").stdout
    for form, text in worded.items():
        assert set(re.findall(r"\b(?:200|350),\d{3}\b", text)) == {"200,001", "350,003"}, form
        assert set(re.findall(r"\b(?:300|450),\d{3}\b", text)) <= {"300,001", "450,003"}, form
        assert re.search(r"200,001 (->|-&gt;|→) 350,003 \(\+75\.0%", text), form


@pytest.mark.slow
def test_a_figure_has_one_value_on_every_part_of_a_page(open_page):
    two_runs_a_side()
    page = open_page("report.html")
    assert "200,001 → 350,003 (+75.0%" in page.texts(".finding")[0]
    assert "+50.0% of the program" in page.texts(".finding")[0]
    assert "+50.0%" in page.texts("h1")[0]
    assert page.texts("section > .scroll td")[1:4] == ["300,001", "450,003", "+50.0%"]
    assert "300,001 → 450,003 (+50.0%)" in page.texts(".readout")[0]
    first = dict(
        page.evaluate(
            "[...document.querySelector('.data tbody tr').cells].map(c => [c.dataset.label, c.textContent])"
        )
    )
    assert [first[label] for label in ("baseline", "candidate", "change")] == ["200,001", "350,003", "+75.0%"]
    page.click(".frame", "parse +75.0%")
    assert "200,001 → 350,003 (+75.0%), +50.0% of the program" in page.texts(".readout")[0]


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["count", "seconds", "bytes"])
def test_the_script_writes_figures_as_the_program_does(open_page, unit):
    pairs = [
        (0.125, 1.005),
        (100.5, 102.5),
        (1600, 1700),
        (1600, 1500),
        (99.995, 1e12),
        (2.5e-9, 1.125e-3),
        (8, 7.999),
    ]
    totals = [total(event=f"e{i}", unit=unit, base=base, new=new) for i, (base, new) in enumerate(pairs)]
    rows = [row(f"f{i}", *pair) for i, pair in enumerate(pairs)]
    document = result(workloads=[workload(totals=totals, breakdowns=[breakdown(rows, unit=unit)])])
    Path("page.html").write_text(render(document, "html")[0])
    page = open_page("page.html")
    for label in ("baseline", "candidate", "change"):
        by_program = page.texts(f"table:not(.data) td[data-label={label}]")
        assert len(by_program) == len(pairs)
        assert page.texts(f".data td[data-label={label}]") == by_program


def test_an_interval_is_shown_only_once_it_means_something():
    def report(jitter):
        return profgate(
            "compare", timed_suite("a.json", {"BM": 9}, jitter), timed_suite("b.json", {"BM": 10}, jitter)
        ).stdout

    wild = report((0.3, 1.7))
    assert "cannot tell a change from noise" in " ".join(wild.split())
    assert not re.search("likely|could hide|-100%", wild)
    assert as_json("compare", "a.json", "b.json")["workloads"][0]["totals"][0]["interval"]
    assert "likely" not in report((1, 1.01))
    assert re.search(r"likely range.*\n.*% to \+", report((0.9, 1, 1.1)))


@pytest.mark.parametrize(
    ("growth", "spread", "word"), [(0, 0, "pass"), (0, 45, "within noise"), (16, 0, "near the limit")]
)
def test_a_total_does_not_say_pass_beside_a_range_over_its_limit(growth, spread, word):
    for side, elapsed in (("a.json", 100), ("b.json", 100 + growth)):
        runs = [
            entry("BM", 50 * steady, real_time=elapsed + spread * away)
            for steady, away in zip(STEADY * 4, (0, 1, -1, 0.5, -0.5) * 4, strict=True)
        ]
        benchmark_file(side, runs)
    rules("elapsed_time: {fail: +20%}")
    profgate("compare", "a.json", "b.json", "--report", "html=page.html")
    (cells,) = re.findall("<td>elapsed time</td>.*", Path("page.html").read_text())
    *_, likely, _, limit, verdict = re.sub("<.*?>", "", cells.replace("</td>", "|")).split("|")[:-1]
    assert (limit, verdict) == ("+20%", word)
    assert (float(likely.split()[-1][:-1]) > 20) == (word != "pass")


def test_a_total_that_waivers_keep_within_its_limit_says_so():
    for side, cost in (("base", 100_000), ("new", 150_000)):
        counted(side, {"main": (10, {"parse": 1}), "parse": (cost, {})})
    profgate("accept", "base", "new", "--reason", "checks its input")
    assert re.search(r"instructions .* \+50\.0% +\+2% +accepted", profgate("compare", "base", "new").stdout)


@pytest.mark.parametrize(
    ("other", "name"),
    [
        ("ns::put()", "ns::Box::get"),
        ("ns::Box<int>::get()", LONG.split("(")[0]),
        (LONG.split("(")[0] + "()", LONG),
    ],
)
def test_a_waiver_has_the_shortest_name_that_means_one_function(other, name):
    for side, cost in (("base", 100_000), ("new", 150_000)):
        counted(side, {"main": (10, {LONG: 1, other: 1}), LONG: (cost, {}), other: (100_000, {})})
    text = profgate("compare", "base", "new", status=1).stdout
    offered = text[text.index("accept:") :]
    for waivers in (offered, profgate("accept", "base", "new", "--reason", "r", "--dry-run").stdout):
        assert re.search(r"function: (.*?), (metric|event|from):", waivers)[1].strip("'\"") == name
    rules("accept:", "- {function: old, from: 1, up_to: 2, reason: was wanted}", with_reason(offered))
    profgate("compare", "base", "new")
    counted("new", {"main": (10, {LONG: 1, other: 1}), LONG: (150_000, {}), other: (140_000, {})})
    profgate("compare", "base", "new", status=1)
    profgate("accept", "base", "new", "--reason", "also wanted")
    profgate("compare", "base", "new")


def test_the_offered_waiver_accepts_more_allocations():
    for side, allocations in (("base", 1000), ("new", 2000)):
        write(side, ["# callgrind format", "events: Ir allocations", "fn=parse", f"1 900000 {allocations}"])
    limit = "allocations: {fail: +10%}"
    rules(limit)
    text = profgate("compare", "base", "new", status=1).stdout
    assert "parse" in text
    rules(limit, with_reason(text[text.index("accept:") :]))
    profgate("compare", "base", "new")


def test_a_total_that_other_build_settings_explain_is_offered_a_waiver():
    grown = finding(rule="total", metric="total", build_settings="`-O3` became `-O0`")
    (text,) = render(result("fail", findings=[grown]), "text")
    assert re.search(r"accept:\n  - \{.*from: 1000, up_to: 2", text)


def test_a_limit_that_no_profile_measures_is_a_warning():
    sides = [counted(side, {"main": (cost, {})}) for side, cost in (("base", 90_000), ("new", 90_001))]
    assert as_json("compare", *sides)["warnings"] == []
    rules("allocations: {fail: +10%}")
    (warning,) = as_json("compare", *sides)["warnings"]
    assert "the limit on `allocations` judged nothing" in warning


def test_a_fall_too_large_to_believe_says_how_to_accept_it():
    sides = [counted(side, {"main": (cost, {})}) for side, cost in (("base", 9_000_000), ("new", 90_000))]
    rules("policy: {inconclusive: fail}")
    assert "`profgate accept`" in as_json("compare", *sides, status=1)["findings"][0]["advice"]
    profgate("accept", *sides, "--reason", "a better algorithm")
    profgate("compare", *sides)
