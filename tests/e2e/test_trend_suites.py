"""A history of a benchmark suite follows each benchmark, for one iteration."""

import json
import random
from pathlib import Path

from histories import day, listed, trend
from support import profgate, refusal, with_reason


def write_results(nights, nanoseconds):
    """`nanoseconds(name, night)` gives CPU time and real time; None leaves the benchmark out."""
    rng = random.Random(1)
    Path("results").mkdir()
    for night in range(nights):
        entries = []
        for name in ("BM_parse/8", "BM_emit"):
            if times := nanoseconds(name, night):
                noise = rng.gauss(1, 0.005)
                entries.append(
                    {
                        "name": name,
                        "run_type": "iteration",
                        "iterations": rng.randrange(1000, 9000),
                        "cpu_time": times[0] * noise,
                        "real_time": times[1] * noise,
                        "time_unit": "ns",
                    }
                )
        context = {"date": f"{day(night)}T02:00:00+00:00", "executable": "./bench", "num_cpus": 2}
        Path(f"results/{nights - night}.json").write_text(
            json.dumps({"context": context, "benchmarks": entries})
        )


def test_a_folder_of_results_becomes_a_trend_with_one_waiver_for_the_slower_benchmark():
    write_results(20, lambda name, night: (130, 130) if name == "BM_emit" and night >= 16 else (100, 100))
    profgate("history", "add", "results", "--store", "store")
    assert len(listed()) == 40
    result = trend(status=1)
    assert result["summary"].startswith("`BM_emit`: CPU time +")
    assert all(workload["per_iteration"] for workload in result["workloads"])
    text = profgate("trend", "store", status=1).stdout
    assert "20 runs of each of 2 benchmarks from" in text
    waivers = text[text.index("accept:") :].split("\n\n")[0]
    assert len(waivers.splitlines()) == 2
    Path(".profgate.yml").write_text(with_reason(waivers))
    assert trend()["verdict"] == "pass"


def test_a_benchmark_that_waits_more_fails_and_one_that_stops_running_is_reported():
    write_results(
        20, lambda name, night: (100, 100) if night < 16 else (100, 150) if name == "BM_emit" else None
    )
    profgate("history", "add", *Path("results").iterdir(), "--store", "store")
    done = profgate("trend", "store", status=1)
    assert "BM_emit: elapsed time +" in done.stdout
    assert "waits more" in done.stdout
    assert "up to 20 runs of each of 2 benchmarks" in done.stdout
    assert f"missing for `BM_parse/8` (last on {day(15)})" in done.stderr


def test_a_damaged_result_is_named_and_the_rest_are_stored():
    write_results(3, lambda name, night: (100, 100))
    Path("results/2.json").write_text(Path("results/2.json").read_text()[:-30])
    assert "results/2.json" in refusal("history", "add", "results", "--store", "store")
    assert len(listed()) == 4
