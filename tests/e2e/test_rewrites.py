"""Edits that counts alone judge badly: branches that the optimiser merges, and cost behind a new call."""

from pathlib import Path

import pytest
from changes import failing, profile, short, write_program
from recording import total
from support import DATA, as_json, profgate

SOURCE = (DATA / "changes/escaper/main.cpp").read_text()
SWITCH = SOURCE[SOURCE.index("    switch (*at)") : SOURCE.index("  }\n  return escapes")]
CHAIN = r"""    const char c = *at;
    if (c == '"' || c == '\\' || c == '\b' || c == '\f' || c == '\n' || c == '\r' || c == '\t') ++escapes;
"""
GCOV = ["gcov-O0", "gcov-O2"]


def sides(mode, *edits):
    return [
        profile(write_program("escaper", Path(name).resolve(), changes), mode)
        for name, changes in (("base", ()), ("new", edits))
    ]


def line_of(finding):
    return Path("new/main.cpp").read_text().splitlines()[finding["line"] - 1].strip()


@pytest.mark.parametrize("mode", GCOV)
def test_a_switch_written_as_a_chain_neither_fails_nor_passes(mode):
    pair = sides(mode, (SWITCH, CHAIN))
    result = as_json("compare", *pair)
    assert result["verdict"] == "inconclusive"
    assert short(result["findings"][0]["function"]) == "count_escapes"
    assert "callgrind" in result["findings"][0]["advice"]
    assert total(result, "work")["new"] > 1.02 * total(result, "work")["base"]
    assert as_json("compare", *pair, "--confidence", "none", status=1)["verdict"] == "fail"

    Path(".profgate.yml").write_text("policy: {inconclusive: fail}\n")
    profgate("compare", *pair, status=1)
    profgate("accept", *pair, "--reason", "easier to read")
    assert as_json("compare", *pair)["verdict"] == "pass"


@pytest.mark.parametrize("mode", GCOV)
@pytest.mark.parametrize(
    ("edits", "culprit"),
    [
        ([("used < 100000 ? 2 * used + 1 : used + 1", "used + 1")], "pack"),
        ([(SWITCH, CHAIN + "    for (int i = 0; i < 1 + (c & 1); ++i) sink = i;\n")], "count_escapes"),
        (
            [(SWITCH, SWITCH + "".join(f"    if (sink == {i}u << 28) sink = {i};\n" for i in range(1, 16)))],
            "count_escapes",
        ),
        ([(SWITCH, CHAIN), ("round < 25", "round < 27")], "digest"),
    ],
    ids=["an old branch taken more often", "a loop", "many new tests", "beside a real regression"],
)
def test_growth_that_no_optimiser_can_undo_fails(mode, edits, culprit):
    assert short(failing(as_json("compare", *sides(mode, *edits), status=1))[0]["function"]) == culprit


@pytest.mark.parametrize("mode", GCOV)
def test_code_that_was_there_all_along_is_blamed_on_its_new_caller(mode):
    pair = sides(mode, ("      discard(list);\n", "      discard(copy_list(list));\n      discard(list);\n"))
    assert [short(f["function"]) for f in failing(as_json("compare", *pair, status=1)) if f["function"]] == [
        "main"
    ]


def test_callgrind_names_the_line_that_calls_the_library():
    slower = 'sink = std::strspn(text + i % 3, "some \\"text\\"\\n");'
    pair = sides(
        "callgrind",
        ("int main() {\n", "int main() {\n  // Every line below moves.\n"),
        ("      discard(list);\n", f"      discard(list);\n      {slower}\n"),
    )
    finding = failing(as_json("compare", *pair, status=1))[0]
    assert (finding["function"], line_of(finding)) == ("main", slower)
    assert len(finding["lines"]) == 1


@pytest.mark.parametrize(("mode", "culprit"), [("gcov-O0", "operator"), ("gcov-O2", "distinct")])
def test_a_weak_hash_is_not_blamed_on_a_function_that_only_loops_as_often(mode, culprit):
    base, new = (
        profile(write_program("names", Path(name).resolve(), edits), mode)
        for name, edits in (("base", ()), ("new", [("(hash ^ c) * 1099511628211u", "hash + c")]))
    )
    assert short(failing(as_json("compare", base, new, status=1))[0]["function"]) == culprit
