"""perf script, folded stacks and pprof, on real profiler output."""

import shutil
from pathlib import Path

import pytest
from support import DATA, as_json, refusal

STACKS = DATA / "stacks"


def read(path):
    profile = as_json("show", path, "--raw")
    return profile, {function["name"]: function for function in profile["functions"]}


def metrics(profile):
    return [(metric["name"], metric["unit"], metric["kind"]) for metric in profile["metrics"]]


@pytest.mark.parametrize(
    ("name", "tool", "metric", "unit", "sample"),
    [
        ("call-chains.txt", "perf", "time", "seconds", 0.005),
        ("source-lines.txt", "perf", "time", "seconds", 0.005),
        ("side-records.txt", "perf", "time", "seconds", 0.005),
        ("few-columns.txt", "perf", "samples", "count", 1),
        ("work.folded", "folded", "samples", "count", 1),
    ],
)
def test_every_form_of_one_recording_agrees_with_perf_report(name, tool, metric, unit, sample):
    profile, rows = read(STACKS / name)
    assert (profile["tool"], metrics(profile)) == (tool, [(metric, unit, "sampled")])
    own = {name: round(row["self"][metric] / sample) for name, row in rows.items() if row["self"][metric]}
    assert own == {"Index::find": 31, "__memset_avx2_unaligned_erms": 4}
    assert rows["descend"]["total"][metric] == pytest.approx(31 * sample)
    assert rows["descend"]["calls"] is None


def test_objects_and_lines():
    profile, rows = read(STACKS / "source-lines.txt")
    assert rows["Index::find"]["object"] == "/opt/demo/my app"
    hottest = profile["lines"][0]
    assert (hottest["file"], hottest["line"], hottest["cost"]) == ("work.cpp", 9, 0.155)


def test_events_are_never_added_and_time_leads():
    profile, rows = read(STACKS / "two-events.txt")
    assert metrics(profile) == [("time", "seconds", "sampled"), ("page-faults", "count", "sampled")]
    assert rows["_dl_start"]["self"] == {"time": 0, "page-faults": 91}


def test_several_files_are_repeated_runs():
    Path("side").mkdir()
    for name in ("call-chains.txt", "two-events.txt"):
        shutil.copy(STACKS / name, "side")
    profile, rows = read("side")
    assert (profile["runs"], rows["Index::find"]["self"]) == (2, {"time": 0.31})


def test_a_file_cut_inside_a_frame_is_refused():
    text = (STACKS / "call-chains.txt").read_text()
    Path("perf.txt").write_text(text[: text.rindex("(/usr/lib") + 5])
    assert "cut short" in refusal("show", "perf.txt")


def test_a_go_cpu_profile_charges_the_inlined_function():
    profile, rows = read(STACKS / "cpu.pb.gz")
    assert metrics(profile) == [("time", "seconds", "sampled"), ("samples", "count", "sampled")]
    assert rows["main.mix"]["self"] == {"time": 0.18, "samples": 18}
    assert (rows["main.mix"]["file"], rows["main.mix"]["line"]) == ("./main.go", 13)
    assert rows["main.descend"]["total"] == {"time": 0.33, "samples": 33}


def test_a_go_heap_profile():
    profile, rows = read(STACKS / "heap.pb.gz")
    assert metrics(profile)[0] == ("inuse_space", "bytes", "sampled")
    assert rows["main.hoard"]["self"]["inuse_space"] == pytest.approx(500 * 65536, rel=0.01)
