"""Accuracy on recorded changes. `pytest -s` prints the rates that docs/verdicts.md gives."""

import csv
import tarfile
from collections import Counter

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
# The most false alarms, the least detections by size, and the most wrong culprits.
FLOORS = {
    "gcov": (0, {"small": 3, "medium": 11, "large": 4}, 0),
    "gcov and five gprof runs": (0, {"small": 12, "medium": 44, "large": 16, "time-only": 12}, 0),
    "five gprof runs": (0, {"medium": 19, "large": 12, "time-only": 12}, 0),
    "one gprof run": (1, {"large": 10}, 1),
}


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


@pytest.mark.parametrize("evidence", PAIRINGS)
def test_accuracy_does_not_slip(trials, evidence, tmp_path):
    seen, failed, wrong_culprits, missed_passes = Counter(), Counter(), 0, 0
    with open(trials / "labels.tsv") as file:
        labels = list(csv.DictReader(file, delimiter="\t"))
    for label in labels:
        kind = "harmless" if label["kind"] == "harmless" else size_of(label)
        for base_runs, new_runs, with_counts in PAIRINGS[evidence]:
            workload, number = trials / label["workload"], seen.total()
            base = stage(workload / "base", base_runs, with_counts, tmp_path / f"base{number}")
            new = stage(workload / label["variant"], new_runs, with_counts, tmp_path / f"new{number}")
            result = as_json("compare", base, new, status=(0, 1))
            seen[kind] += 1
            failed[kind] += result["verdict"] == "fail"
            if kind != "harmless":
                missed_passes += result["verdict"] == "pass" and not with_counts
                wrong_culprits += any(
                    short(f["function"]) != short(label["culprit"]) for f in failing(result)[:1]
                )
    print(
        evidence, {kind: f"{failed[kind]}/{seen[kind]}" for kind in seen}, "wrong culprits:", wrong_culprits
    )

    most_false_alarms, least_detected, most_wrong = FLOORS[evidence]
    assert failed["harmless"] <= most_false_alarms
    assert all(failed[size] >= least for size, least in least_detected.items()), failed
    assert wrong_culprits <= most_wrong
    assert missed_passes == 0
