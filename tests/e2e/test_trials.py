"""Accuracy on recorded changes. `pytest -s` prints the rates that docs/verdicts.md gives."""

import csv
import tarfile
from collections import defaultdict
from itertools import product

import pytest
from changes import failing, short
from support import DATA, as_json

BURSTS = [range(first, first + 5) for first in (1, 6, 11, 16)]
# For each kind of evidence: the baseline's runs, the candidate's runs, and whether counts are included.
PAIRINGS = {
    "gcov": [([], [], True)],
    "gcov and five gprof runs": [(burst, BURSTS[0], True) for burst in BURSTS],
    "five gprof runs": [(burst, BURSTS[0], False) for burst in BURSTS],
    "one gprof run": [([run], [run % 5 + 1], False) for run in range(1, 21, 2)],
}
# With five gprof runs alone, the share of the regressions of each size that should fail.
GPROF_GOALS = {"medium": 0.5, "large": 0.8}


@pytest.fixture(scope="session")
def trials(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trials")
    with tarfile.open(DATA / "trials" / "trials.tar.xz") as archive:
        archive.extractall(folder)
    return folder


def size_of(label):
    change = float(label["true_change_percent"])
    if label["visible_to"] == "time":
        return "time-only"
    return "small" if change < 6 else "medium" if change < 20 else "large"


def stage(variant, runs, with_counts, folder):
    folder.mkdir()
    files = [variant / "gprof" / f"run-{run}.txt" for run in runs]
    for file in files + (list((variant / "gcov").iterdir()) if with_counts else []):
        (folder / file.name).hardlink_to(file)
    return folder


@pytest.fixture(scope="module", params=PAIRINGS)
def outcomes(request, trials, tmp_path_factory):
    """The kind of evidence, and for each kind of change a list of (label, result)."""
    folder, by_kind = tmp_path_factory.mktemp("staged"), defaultdict(list)
    with open(trials / "labels.tsv") as file:
        labels = list(csv.DictReader(file, delimiter="\t"))
    for number, (label, pairing) in enumerate(product(labels, PAIRINGS[request.param])):
        base_runs, new_runs, with_counts = pairing
        workload = trials / label["workload"]
        base = stage(workload / "base", base_runs, with_counts, folder / f"base{number}")
        new = stage(workload / label["variant"], new_runs, with_counts, folder / f"new{number}")
        kind = "harmless" if label["kind"] == "harmless" else size_of(label)
        by_kind[kind].append((label, as_json("compare", base, new, status=(0, 1))))
    return request.param, by_kind


def failures(cases):
    return [(label, result) for label, result in cases if result["verdict"] == "fail"]


def growth(result):
    total = result["workloads"][0]["totals"][0]
    return total["new"] / total["base"]


def test_verdicts_keep_the_promises_of_the_manual(outcomes):
    evidence, by_kind = outcomes
    harmless = by_kind["harmless"]
    regressions = [case for kind, cases in by_kind.items() if kind != "harmless" for case in cases]
    caught = failures(regressions)
    named = sum(short(failing(result)[0]["function"]) == short(label["culprit"]) for label, result in caught)
    rates = {kind: f"{len(failures(cases))}/{len(cases)}" for kind, cases in by_kind.items()}
    print(evidence, rates, f"right culprit {named}/{len(caught)}")

    # The default confidence is 99%, and exact counts have no error at all.
    assert len(failures(harmless)) <= (0 if evidence == "gcov" else 0.01 * len(harmless))
    if "gcov" in evidence:
        visible = [case for case in regressions if "gprof" in evidence or size_of(case[0]) != "time-only"]
        assert named == len(caught) == len(visible)
        return
    assert all(result["verdict"] != "pass" for _, result in regressions)
    assert named >= 0.95 * len(caught)
    # It beats the best limit on total samples that hindsight could choose without a false alarm.
    best_limit = max(growth(result) for _, result in harmless)
    assert len(caught) > sum(growth(result) > best_limit for _, result in regressions)


@pytest.mark.xfail(
    strict=True, reason="five short runs hold too few samples; docs/verdicts.md has the figures"
)
@pytest.mark.parametrize("outcomes", ["five gprof runs"], indirect=True)
def test_five_gprof_runs_reach_their_goals(outcomes):
    _, by_kind = outcomes
    assert all(
        len(failures(by_kind[size])) >= goal * len(by_kind[size]) for size, goal in GPROF_GOALS.items()
    )
