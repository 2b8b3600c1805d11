"""Many workloads: new and removed ones, shared causes, rules by workload, and shards."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from made_up import counted, rules
from saved_results import FORMATS, finding, remark, render, result, save, total, workload
from suites import counted_suite, timed_suite
from support import as_json, profgate, refusal, with_reason

HUNDRED = {f"BM_{i}/8": 100 for i in range(100)}
FIFTEEN = {f"w{i:02}": 100_000 for i in range(15)}
TWELVE = {name: 120_000 + 1000 * i for i, name in enumerate(list(FIFTEEN)[:12])}


def reports(*arguments, status=0):
    profgate(*arguments, *(f"--report={form}=report.{form}" for form in FORMATS), status=status)
    return {form: Path(f"report.{form}").read_text() for form in FORMATS}


def twelve_slower():
    return "compare", counted_suite("base", FIFTEEN), counted_suite("new", FIFTEEN | TWELVE), "--each"


def test_a_report_opens_with_the_worst_rows_and_folds_the_unchanged():
    changed = {"BM_7/8": 200, "BM_50/8": 400, "BM_9/8": 50, "BM_new": 10}
    base = timed_suite("base.json", HUNDRED | {"BM_old": 10})
    made = reports("compare", base, timed_suite("new.json", HUNDRED | changed), status=1)
    order = ["BM_50/8", "BM_7/8", "BM_old", "BM_9/8", "BM_new"]
    assert re.findall(r"^  (BM_\S+) ", made["text"], re.MULTILINE)[:5] == order
    assert "2 of 100 benchmarks failed; 1 new; 1 removed" in made["text"].splitlines()[0]
    assert "BM_8/8" not in made["text"]
    assert len(made["text"].splitlines()) < 45
    for form in ("markdown", "html"):
        shown, folded = made[form].split("97 unchanged", 1)
        assert list(dict.fromkeys(re.findall(r"BM_[\w/]+", shown))) == order
        assert "BM_8/8" in folded
    cases = {
        c.get("name").split()[0]: c[0].tag for c in ElementTree.fromstring(made["junit"]).iter("testcase")
    }
    outcomes = {"BM_50/8": "failure", "BM_7/8": "failure", "BM_old": "skipped", "BM_new": "system-out"}
    assert cases == dict.fromkeys(HUNDRED, "system-out") | outcomes
    assert reports("report", save(json.loads(made["json"])), status=1) == made


@pytest.mark.parametrize(
    ("verdict", "instructions", "low", "figure"),
    [
        ("fail", 1100, 0.8, ("CPU time", "+100%")),
        ("fail", 1900, 0.8, ("instructions", "+90.0%")),
        ("inconclusive", 1000, 0.01, ("CPU time", "+100%")),
    ],
)
def test_a_benchmarks_row_has_the_figure_of_the_headline(verdict, instructions, low, figure):
    counts = {"event": "instructions", "base": 1000, "new": instructions}
    time = {"event": "cpu_time", "unit": "seconds", "base": 1, "new": 2}
    time["interval"] = {"low": low, "high": 2 - low}
    grown = [counts, time] if verdict == "fail" else [time]
    findings = [finding(status=verdict, workload="BM_a", metric="total", **one) for one in grown]
    totals = [total(verdict=verdict if one in grown else "pass", **one) for one in (counts, time)]
    only = workload(name="BM_a", harness="Catch2", per_iteration=True, verdict=verdict, totals=totals)
    text, junit = render(result(verdict, findings=findings, workloads=[only]), "text", "junit")
    name, change = figure
    assert f"BM_a: {name} {change}" in text.splitlines()[0]
    assert re.search(rf"BM_a +{verdict} +{re.escape(change)} +{name} ", text)
    assert f"{verdict}: {name} {change}" in junit


@pytest.mark.parametrize(
    ("times", "status"), [({"BM_7/8": 300}, 1), ({"BM_7/8": 112}, 0), ({"BM_new": 9}, 0)]
)
def test_a_report_on_benchmarks_calls_them_nothing_else(times, status):
    sides = timed_suite("base.json", HUNDRED), timed_suite("new.json", HUNDRED | times)
    made = reports("compare", *sides, status=status)
    shown = [profgate("show", sides[1], "--format", form).stdout for form in ("text", "markdown", "html")]
    for report in [made["text"], made["markdown"], made["html"], *shown]:
        assert "benchmarks" in report
        prose = report.split("<main>")[-1].split("</main>")[0]
        assert not re.search(r"(?<!-)workloads?\b(?!:)", prose, re.IGNORECASE)


def test_time_that_a_culprit_explains_is_no_further_entry_for_each_benchmark():
    time = {"event": "cpu_time", "unit": "seconds", "base": 1, "new": 1.5}
    findings = [
        finding(workload="BM_a", function="hash"),
        finding(workload="BM_a", metric="total", cause="", **time),
    ]
    totals = [total(verdict="fail"), total(verdict="fail", **time)]
    only = workload(name="BM_a", harness="Catch2", verdict="fail", totals=totals)
    (markdown,) = render(result("fail", findings=findings, workloads=[only]), "markdown")
    assert markdown.count("#### ") == 1
    assert "+50.0%" in markdown.split("#### ")[0] and "total: cpu_time" in markdown


def test_new_workloads_fail_nothing_and_removed_ones_are_a_warning():
    sides = counted_suite("base", {"kept": 5, "gone": 5}), counted_suite("new", {"kept": 5, "added": 900_000})
    made = reports("compare", *sides, "--each")
    saved = json.loads(made["json"])
    assert saved["verdict"] == "pass"
    assert [(w["name"], w["value"]) for w in saved["new_workloads"]] == [("added", 1_000_000)]
    assert [w["name"] for w in saved["removed_workloads"]] == ["gone"]
    assert re.search(r"added +new", made["text"])
    assert "no longer gated: `gone`" in made["markdown"]
    assert re.search(r"::warning .*gone was removed", made["github"])


def test_one_cause_is_one_finding_that_lists_its_workloads():
    made = reports(*twelve_slower(), status=1)
    (first,) = [one for one in json.loads(made["json"])["findings"] if one["function"]]
    assert [one["workload"] for one in [first, *first["also"]]] == list(reversed(TWELVE))
    assert made["github"].count("::error") == made["markdown"].count("#### ") == 1
    assert all(name in made["github"] for name in TWELVE)
    failed = {s.get("name") for s in ElementTree.fromstring(made["junit"]) if s.get("failures") != "0"}
    assert failed == {f"profgate.{name}" for name in TWELVE}
    rules(with_reason(made["text"][made["text"].index("accept:") :]))
    profgate(*twelve_slower())


def test_explain_starts_where_the_function_changed_most():
    _, *sides = twelve_slower()
    explained = profgate("explain", "hash", *sides).stdout
    assert re.findall(r"\((w\d+),", explained) == ["w11", "w10", "w09", "w08", "w07"]
    assert "10 more workloads" in explained
    assert re.findall(r"\((w\d+),", profgate("explain", "hash", *sides, "--workload", "w14").stdout) == [
        "w14"
    ]


@pytest.mark.parametrize("function", ["hash", "lookup"])
def test_explain_only_counts_the_workloads_where_the_function_is_unchanged(function):
    """Counts differ a little everywhere, and only a callee of `lookup` grows."""
    for i, name in enumerate(FIFTEEN):
        for side, cost in (("base", 100_000), ("new", 150_000 if name == "w09" else 100_001 + i)):
            functions = {"main": (10, {"lookup": 1}), "lookup": (5000, {"hash": 10}), "hash": (cost, {})}
            counted(Path(side, name, "callgrind.out"), functions)
    explained = profgate("explain", function, "base", "new", "--each").stdout
    assert re.findall(r"\((w\d+),", explained) == ["w09"]
    assert "14 more workloads left out: it is unchanged there" in explained


@pytest.mark.parametrize("source", ["accept", "report"])
def test_a_waiver_accepts_only_its_own_benchmark(source):
    base = timed_suite("base.json", HUNDRED)
    new = timed_suite("new.json", HUNDRED | {"BM_7/8": 300})
    if source == "accept":
        profgate("accept", base, new, "--reason", "checks its input")
    else:
        text = profgate("compare", base, new, status=1).stdout
        rules(with_reason(text[text.index("accept:") :]))
    assert as_json("compare", base, new)["verdict"] == "pass"
    profgate("compare", base, timed_suite("other.json", HUNDRED | {"BM_8/8": 300}), status=1)


def test_a_waiver_that_each_offers_accepts_only_its_own_workload():
    base, new = counted_suite("base", {"a": 9000, "b": 9000}), counted_suite("new", {"a": 19000, "b": 9000})
    text = profgate("compare", base, new, "--each", status=1).stdout
    rules(with_reason(text[text.index("accept:") :]))
    profgate("compare", base, new, "--each")
    profgate("compare", base, counted_suite("other", {"a": 9000, "b": 19000}), "--each", status=1)


def test_a_waiver_does_not_name_the_file_of_a_merged_result():
    base, new = counted_suite("base", {"a": 9000}), counted_suite("new", {"a": 19000})
    profgate("compare", f"{base}/a", f"{new}/a", "--report", "json=slow.json", status=1)
    profgate("compare", f"{base}/a", f"{base}/a", "--report", "json=same.json")
    profgate("report", "slow.json", "same.json", "--report", "json=merged.json", status=1)
    text = profgate("report", "merged.json", status=1).stdout
    rules(with_reason(text[text.index("accept:") :]))
    profgate("compare", f"{base}/a", f"{new}/a")


def test_rules_choose_workloads_by_pattern():
    def failing(*lines):
        rules(*lines)
        found = as_json(*twelve_slower(), status=(0, 1))["workloads"]
        return [one["name"] for one in found if one["verdict"] == "fail"]

    lifted = "{match: 'w0*', total: none, functions: {fail: +50%}}"
    assert failing("workloads:", f"  - {lifted}") == ["w10", "w11"]
    assert failing("workloads:", f"  - {lifted}", "  - {match: /3$/, total: {fail: +1%}}") == [
        "w03",
        "w10",
        "w11",
    ]
    rule = "rules: [{match: hash, workload: [w02, w14], fail: +1%}]"
    assert failing("total: none", "functions: none", rule) == ["w02"]
    rules("workloads: [{match: w01}]")
    assert "changes no limit" in refusal("rules", "check")


def test_a_change_cannot_lift_its_own_workloads_limits():
    rules("workloads: [{match: '*', total: none, functions: none}]")
    (change,) = as_json(*twelve_slower(), "--base-rules", "default", status=1)["rule_changes"]
    assert "total.fail: none" in change


@pytest.mark.parametrize(
    ("definition", "edited"),
    [
        ("static void BM_sort(benchmark::State& state) {", ["BM_sort<int>/8"]),
        ("BENCHMARK_F(Table, Find)(benchmark::State& state) {", ["Table/Find"]),
        ("static void BM_sort_all(benchmark::State& state) {", []),
        ("void Table::Find(int key) {", []),
    ],
)
def test_the_report_says_when_the_change_edits_a_benchmark(definition, edited):
    sides = [
        timed_suite(s, {"BM_sort<int>/8": 9, "Table/Find": 9, "Table/Add": 9}) for s in ("a.json", "b.json")
    ]
    Path("d").write_text(f"--- a/bench.cpp\n+++ b/bench.cpp\n@@ -7 +7 @@ {definition}\n-  f(1);\n+  f(2);\n")
    saved = as_json("compare", *sides, "--diff", "d")
    assert [w["name"] for w in saved["workloads"] if w.get("edited")] == edited
    assert ["edits the benchmark itself, at `bench.cpp:7`" in w for w in saved["warnings"]] == [True] * len(
        edited
    )


def test_a_stored_baseline_may_lack_a_new_benchmark_but_not_all():
    for name in ("kept", "gone"):
        profgate(
            "history",
            "add",
            Path(counted_suite("base", {name: 5}), name),
            "--store",
            "s",
            "--commit",
            "abc",
            "--name",
            name,
        )
    saved = as_json("compare", "abc", counted_suite("new", {"kept": 5, "added": 5}), "--each", "--store", "s")
    listed = [[w["name"] for w in saved[key]] for key in ("workloads", "new_workloads", "removed_workloads")]
    assert listed == [["kept"], ["added"], ["gone"]]
    assert "has no run" in refusal(
        "compare", "abc", counted_suite("other", {"added": 5}), "--each", "--store", "s"
    )


def shard(index, count=3, **fields):
    fields = {"workloads": [workload(name=f"w{index}")], **fields}
    part = {"index": index, "count": count, "suite_size": 3}
    return save(result(shards=[part], **fields), f"{index}-of-{count}.json")


def test_shards_merge_only_when_each_is_there_once():
    one, two, three = shard(1), shard(2), shard(3, workloads=[])
    whole = as_json("report", two, three, one)
    assert [w["name"] for w in whole["workloads"]] == ["w2", "w1"]
    assert "shards" not in whole
    assert "no result for shard 2/3" in refusal("report", one, three)
    assert "no result for shard 2/3, 3/3" in refusal("report", one)
    assert "shard 1/3 was given more than once" in refusal("report", one, one, three, "--partial")
    assert "shard 1/3 was given more than once" in refusal("report", one, two, three, one)
    assert "do not list the same suite" in refusal("report", one, three, shard(2, count=2))
    assert "shard 3/3 only" in reports("report", three, "--partial")["text"]


def test_shards_of_different_commits_are_refused():
    parts = [
        shard(i, 2, workloads=[workload(name=str(i), new={"source": "s", "commit": f"c{i}"})]) for i in (1, 2)
    ]
    assert "different commits" in refusal("report", *parts)


def test_a_rule_is_idle_only_if_it_is_idle_in_every_shard():
    idle = [remark(rule=name, cause="it matches no function") for name in ("nowhere", "elsewhere")]
    parts = shard(1, 2, idle_rules=idle), shard(2, 2, idle_rules=idle[:1])
    assert [one["rule"] for one in as_json("report", *parts, status=1)["findings"]] == ["nowhere"]
    assert as_json("report", parts[0], "--partial")["findings"] == []
