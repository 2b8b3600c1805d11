"""`trend` and `compare` agree about edits to a compiled program."""

from pathlib import Path

import pytest
from changes import failing, profile, short, write_program
from histories import commit, day, steps, trend
from support import as_json, profgate, with_reason
from test_changes import EXTRACT, HARMLESS, REFORMAT, REGRESSIONS, SLOWER_FLAGS


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    made = {}

    def get(edits, mode):
        key = (tuple(edits), mode)
        if key not in made:
            made[key] = profile(
                write_program("router", tmp_path_factory.mktemp("night") / "router", edits), mode
            )
        return made[key]

    return get


def store(folders):
    for night, folder in enumerate(folders):
        profgate(
            "history", "add", folder, "--store", "store", "--commit", commit(night), "--date", day(night)
        )


def culprits(result):
    return {
        short(name): index
        for name, points in steps(result).items()
        for index, status in points
        if status == "fail" and not name.startswith("total ")
    }


@pytest.mark.parametrize("mode", ["gcov-O0", "gcov-O2"])
@pytest.mark.parametrize(
    "change", ["reformatted", "loop extracted", "loop body extracted", "extracted, renamed and reformatted"]
)
def test_a_harmless_change_is_neither_a_step_nor_creep(built, change, mode):
    base, candidate = built([], mode), built(HARMLESS[change], mode)
    profgate("compare", base, candidate)
    store([base, base, candidate])
    assert trend("--since", day(0))["series"][0]["creep"]["status"] == "minor"


@pytest.mark.parametrize(
    "change", ["reformatted and slower", "extracted and slower", "more calls", "behind an improvement"]
)
def test_a_regression_has_the_same_culprit_and_is_accepted_by_its_waiver(built, change):
    base, candidate = built([], "gcov-O2"), built(REGRESSIONS[change][1], "gcov-O2")
    blamed = {short(one["function"]) for one in failing(as_json("compare", base, candidate, status=1))} - {""}
    store([base, candidate])
    assert blamed
    assert culprits(trend(status=1)) == dict.fromkeys(blamed, 1)
    text = profgate("trend", "store", status=1).stdout
    Path(".profgate.yml").write_text(
        "version: 1\n" + with_reason(text[text.index("accept:") :].split("\n\n")[0])
    )
    trend()
    profgate("compare", base, candidate)


def test_a_step_after_nights_of_refactoring_is_a_step(built):
    store(built(edits, "gcov-O2") for edits in ([], REFORMAT, [], EXTRACT, [], REFORMAT, [], SLOWER_FLAGS))
    result = trend("--since", day(0), status=1)
    assert culprits(result) == {"count_flags": 7}
    total = result["series"][0]
    (point,) = [point for point in total["change_points"] if point["status"] != "minor"]
    assert (point["index"], point["status"]) == (7, "fail")
    assert [short(one["name"]) for one in point["functions"]] == ["count_flags"]
    assert total["creep"]["status"] == "minor"


def test_fewer_lines_do_not_revert_a_regression(built):
    store(built(edits, "gcov-O2") for edits in (REFORMAT, [*REFORMAT, *SLOWER_FLAGS], SLOWER_FLAGS))
    assert culprits(trend(status=1)) == {"count_flags": 1}


def test_small_reformattings_add_up_to_creep_that_is_only_in_doubt():
    statements = [f"x += i * {n};" for n in range(140)]
    folders = []
    for night in range(10):
        body = "\n".join(statements[: 125 + night]) + " ".join(statements[125 + night :])
        source = Path(f"night{night}").resolve()
        source.mkdir()
        (source / "a.cpp").write_text(
            f"unsigned x;\nint main() {{\nfor (int i = 0; i < 999; ++i) {{\n{body}\n}}}}\n"
        )
        folders.append(profile(source, "gcov-O0"))
    store(folders)
    Path(".profgate.yml").write_text("version: 1\ntrend: {recent_runs: 1}\n")
    total = trend("--since", day(0))["series"][0]
    assert total["values"][-1] > 1.05 * total["values"][0]
    assert total["creep"]["change"] == pytest.approx(total["values"][-1] / total["values"][0] - 1)
    assert total["creep"]["status"] == "warn"
    assert "reformatting" in total["creep"]["note"]
