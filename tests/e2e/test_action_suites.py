"""The action, bisect and backfill on a program that holds several benchmarks."""

import json
import shutil
from pathlib import Path

import pytest
from repository import COUNTS
from support import ROOT, as_json, profgate

pytest_plugins = ["github.fixtures"]
pytestmark = pytest.mark.slow

NAMES = ["parse", "query", "store"]
BUILD = f"cc -O1 -g -I{ROOT}/include bench.c -o bench"
JOB = {"GATE_BUILD": BUILD, "GATE_RUN": "./bench", "GATE_NAME": "app", "GATE_BUDGET": "1s", "GATE_RUNS": "1"}


def suite(slow=None):
    regions = "".join(
        f'  profgate_region_begin("{name}");\n'
        f"  for (int i = 0; i < {2000 if name == slow else 1000}; i++) sink += i;\n"
        f'  profgate_region_end("{name}", 1);\n'
        for name in NAMES
    )
    return {
        "bench.c": f"#include <profgate/regions.h>\nvolatile long sink;\nint main(void) {{\n{regions}}}\n"
    }


@pytest.fixture
def commits(project):
    """The second makes `query` slower."""
    return project.commit({**suite(), ".profgate.yml": COUNTS}), project.commit(suite("query"))


def run(steps, script, project, **variables):
    done = steps.run(script, GATE_DIRECTORY=project.work, **JOB | variables)
    assert done.status == 0, done.log
    return done


def verdicts(result):
    return {workload["name"]: workload["verdict"] for workload in result["workloads"]}


def saved_result(steps):
    return json.loads((steps.state / "reports/result.json").read_text())


EXPECTED = {"app/parse": "pass", "app/query": "fail", "app/store": "pass"}


def test_shards_give_one_verdict_and_a_missing_one_is_an_error(steps, project, commits):
    for shard in [1, 2]:
        run(steps, "measure", project, GATE_MODE="gate", GATE_BASELINE=commits[0], GATE_SHARD=f"{shard}/2")
        assert steps.run("summarise").outputs["verdict"] != "error"
        shutil.copytree(steps.state / "reports", f"results/{shard}")
    steps.run("merge-results", GATE_RESULTS="results")
    assert verdicts(saved_result(steps)) == EXPECTED
    shutil.rmtree("results/1")
    assert "shard" in steps.run("merge-results", GATE_RESULTS="results").error


def test_a_backfill_a_night_and_a_gate_agree_on_the_names(steps, project, commits):
    store = steps.state / "history/store"
    night = {"GATE_MODE": "nightly", "GATE_STORE": store, "GATE_BACKFILL": f"{commits[0]}~1..{commits[0]}"}
    for summary in ["1 commit added", "1 already stored"]:
        assert summary in run(steps, "measure", project, **night).log
    run(steps, "add-history", project, GATE_HISTORY_BRANCH="history")
    runs = as_json("history", "list", "--store", store)["runs"]
    assert sorted(run["workload"] for run in runs) == sorted([*EXPECTED] * 2)
    run(steps, "measure", project, GATE_MODE="gate", GATE_STORE=store, GATE_BASELINE=commits[0])
    assert verdicts(saved_result(steps)) == EXPECTED


def test_bisect_names_the_benchmark(project, commits):
    project.commit({"README": "Hello\n"})
    options = ["--good", commits[0], "--build", BUILD, "--name=app", "--budget=1s"]
    profgate(
        "bisect", *options, f"--report=json={Path.cwd()}/result", "--", "./bench", cwd=project.work, status=1
    )
    result = json.loads(Path("result").read_text())
    assert (result["commit"], verdicts(result)) == (commits[1], EXPECTED)
