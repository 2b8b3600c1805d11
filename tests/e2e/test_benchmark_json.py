"""Google Benchmark's JSON as a format."""

import json
import statistics
from pathlib import Path

import pytest
from suites import STEADY, benchmark_file, entry, timed_suite
from support import DATA, as_json, profgate, refusal

REAL = DATA / "google-benchmark"
NAMES = ["BM_hash/1000", "BM_scan/2000", "BM_scan/4000", "BM_manual/manual_time"]
TEN = {f"BM_{i}": 100 for i in range(10)}


def verdicts(*arguments, status=0):
    return {w["name"]: w["verdict"] for w in as_json("compare", *arguments, status=status)["workloads"]}


def times(path, name):
    return [run["cpu_time"] for run in as_json("show", path, "--workload", name)["usage"]]


def test_real_files_fail_on_the_benchmark_that_is_slower():
    result = as_json("compare", REAL / "1.9-base.json", REAL / "1.9-slower.json", status=1)
    assert [w["name"] for w in result["workloads"]] == NAMES
    assert [w["verdict"] for w in result["workloads"]] == ["fail", "pass", "pass", "pass"]
    (total,) = result["workloads"][0]["totals"]
    assert (total["event"], total["base_runs"], total["new_runs"]) == ("cpu_time", 3, 3)
    assert total["base"] == pytest.approx(835e-9, rel=0.01)
    assert result["workloads"][0]["per_iteration"]
    assert set(verdicts(REAL / "1.9-slower.json", REAL / "1.9-base.json").values()) == {"pass"}


def test_runs_rebuilt_from_aggregates_have_their_mean_and_deviation():
    path = REAL / "1.7-aggregates.json"
    written = {one["name"]: one.get("cpu_time") for one in json.loads(path.read_text())["benchmarks"]}
    runs = times(path, "BM_scan/2000")
    assert len(runs) == 3
    assert statistics.mean(runs) == pytest.approx(written["BM_scan/2000_mean"] * 1e-6)
    assert statistics.stdev(runs) == pytest.approx(written["BM_scan/2000_stddev"] * 1e-6)
    assert "rebuilt" in profgate("show", path).stderr
    assert verdicts(path, REAL / "1.9-slower.json", status=1)["BM_hash/1000"] == "fail"
    assert verdicts(timed_suite("fast.json", {"BM_hash/1000": 200}), path, status=1) == {
        "BM_hash/1000": "fail"
    }


def test_a_deviation_above_the_mean_gives_no_negative_run():
    aggregate = {"run_type": "aggregate", "run_name": "a", "repetitions": 9}
    runs = times(
        benchmark_file("a.json", [entry("a_mean", 10, **aggregate), entry("a_stddev", 20, **aggregate)]), "a"
    )
    assert min(runs) > 0
    assert (statistics.mean(runs), statistics.stdev(runs)) == pytest.approx((10e-9, 20e-9))


def test_old_files_have_no_unit_and_mark_aggregates_only_by_name():
    names = ["BM_a", "BM_a", "BM_a_mean", "BM_a_stddev", "BM_a_BigO"]
    old = [{"name": name, "iterations": 9, "real_time": 31, "cpu_time": 30} for name in names]
    path = benchmark_file("old.json", old)
    path.write_text(path.read_text().replace('"iterations"', '"rate": -nan, "most": inf, "iterations"'))
    assert [run["cpu_time"] for run in as_json("show", path)["usage"]] == pytest.approx([30e-9] * 2)


def test_a_benchmark_may_be_named_like_an_aggregate_or_like_another():
    entries = [entry("BM_mean", 1), entry("BM_a", 2, family_index=1), entry("BM_a", 3, family_index=2)]
    shown = as_json("show", benchmark_file("a.json", entries))["workloads"]
    assert [one["provenance"]["workload"] for one in shown] == ["BM_mean", "BM_a", "BM_a #2"]


@pytest.mark.parametrize(
    "date", ["2015-03-17T19:40:25+01:00", "2015-03-17 18:40:25", "2015/03/17-18:40:25", "03/17/15 18:40:25"]
)
def test_the_date_is_read_in_every_form(date):
    shown = as_json("show", timed_suite("a.json", {"BM_a": 1}, date=date))
    assert shown["provenance"]["recorded_at"] == 1_426_617_625


@pytest.mark.parametrize(("unit", "value"), [("us", 2000), ("ms", 2), ("s", 0.002)])
def test_a_change_of_unit_is_no_change(unit, value):
    new = benchmark_file("new.json", [entry("BM_a", value * factor, time_unit=unit) for factor in STEADY])
    (workload,) = as_json("compare", timed_suite("base.json", {"BM_a": 2e6}), new)["workloads"]
    assert workload["verdict"] == "pass"
    assert workload["totals"][0]["new"] == pytest.approx(0.002)


def test_bad_files_are_refused():
    base = REAL / "1.9-base.json"
    assert "'BM_manual/manual_time' reported an error: 'cannot open" in refusal(
        "compare", base, REAL / "1.9-error.json"
    )
    Path("cut.json").write_text(base.read_text()[:5000])
    assert "cut short" in refusal("compare", base, "cut.json")
    assert "no benchmark that ran" in refusal("compare", base, benchmark_file("none.json", []))
    assert "no workload in common" in refusal("compare", base, timed_suite("other.json", {"BM_other": 1}))
    for fault in ({"time_unit": "days"}, {"cpu_time": -1}, {"real_time": None}):
        assert "no valid" in refusal("show", benchmark_file("bad.json", [entry("BM_a", 1, **fault)]))


def test_a_skipped_benchmark_is_removed_and_not_improved():
    new = benchmark_file("new.json", [entry("BM_a", 100), entry("BM_b", 0, skipped=True)])
    result = as_json("compare", timed_suite("base.json", {"BM_a": 100, "BM_b": 100}), new)
    assert [one["name"] for one in result["removed_workloads"]] == ["BM_b"]


@pytest.mark.parametrize(
    ("changed", "jitter", "verdict"),
    [
        ({"BM_0": 130}, STEADY, "fail"),  # The rest of the suite shows that the machine was no slower.
        ({"BM_0": 130}, (0.7, 1, 1.3), "inconclusive"),
        (dict.fromkeys(TEN, 130), STEADY, "inconclusive"),
        (dict.fromkeys(TEN, 300), STEADY, "fail"),
        ({"BM_0": 104}, STEADY, "pass"),
    ],
)
def test_time_fails_only_beyond_what_the_machine_explains(changed, jitter, verdict):
    sides = timed_suite("base.json", TEN, jitter), timed_suite("new.json", TEN | changed, jitter)
    assert verdicts(*sides, status=int(verdict == "fail"))["BM_0"] == verdict


@pytest.mark.parametrize(
    "disturbed",
    [
        {"BM_0": (295, 204, 231)},  # A stall.
        {"BM_0": (134, 136, 138), "BM_1": (104, 134, 138), "BM_2": (152, 103, 100)},  # A neighbour's bursts.
    ],
)
def test_a_disturbed_recording_does_not_fail(disturbed):
    runs = dict.fromkeys(TEN, (100, 101, 99)) | disturbed
    new = benchmark_file("new.json", [entry(name, time) for name in runs for time in runs[name]])
    assert verdicts(timed_suite("base.json", TEN), new)["BM_0"] == "inconclusive"


@pytest.mark.parametrize(("load", "verdict"), [(1, "fail"), (12, "inconclusive")])
def test_one_run_on_an_overloaded_machine_may_be_a_stall(load, verdict):
    new = timed_suite("new.json", TEN | {"BM_0": 500}, [1], load_avg=[load])
    assert verdicts(timed_suite("base.json", TEN, [1]), new, status=int(verdict == "fail"))["BM_0"] == verdict


@pytest.mark.parametrize(("waiting", "verdict"), [(["BM_0"], "fail"), (TEN, "inconclusive")])
def test_waiting_fails_unless_the_whole_suite_waited(waiting, verdict):
    entries = [entry(n, 100 * f, real_time=(300 if n in waiting else 100) * f) for n in TEN for f in STEADY]
    sides = timed_suite("base.json", TEN), benchmark_file("new.json", entries)
    assert verdicts(*sides, status=int(verdict == "fail"))["BM_0"] == verdict


def test_files_in_a_folder_are_repeated_runs_of_one_program():
    for run in range(3):
        timed_suite(f"runs/{run}.json", {"BM_a": 100, "BM_b": 200}, jitter=[1 + run / 100])
    assert times("runs", "BM_b") == pytest.approx([200e-9, 202e-9, 204e-9])
    timed_suite("runs/other.json", {"BM_a": 5}, executable="./other")
    assert "two programs" in refusal("show", "runs")


def test_each_tells_apart_the_namesakes_of_two_programs():
    for side in ("base", "new"):
        timed_suite(f"{side}/one.json", {"BM_a": 100, "BM_b": 100})
        timed_suite(f"{side}/two.json", {"BM_a": 5})
    assert verdicts("base", "new", "--each") == dict.fromkeys(["one/BM_a", "BM_b", "two/BM_a"], "pass")


def test_show_lists_a_suite():
    path = REAL / "1.9-base.json"
    for form in ("text", "markdown", "html"):
        shown = profgate("show", path, "--format", form).stdout
        assert all(name in shown for name in NAMES)
    assert "--workload" in refusal("show", path, "--format", "folded")
    assert "One iteration, over 3 runs" in profgate("show", path, "--workload", "BM_hash").stdout
    assert "did you mean 'BM_hash/1000'" in refusal("show", path, "--workload", "BM_hsh/1000")
