"""Edits that counts alone judge badly: branches that the optimiser merges, and cost behind a new call."""

from pathlib import Path

import pytest
from changes import failing, profile, short, write_program
from histories import commit, day, trend
from recording import total
from support import DATA, as_json, profgate

SOURCE = (DATA / "changes/escaper/main.cpp").read_text()
SWITCH = SOURCE[SOURCE.index("    switch (*at)") : SOURCE.index("  }\n  return escapes")]
CHAIN = r"""    const char c = *at;
    if (c == '"' || c == '\\' || c == '\b' || c == '\f' || c == '\n' || c == '\r' || c == '\t') ++escapes;
"""
GCOV = ["gcov-O0", "gcov-O2"]


def sides(mode, *edits, program="escaper"):
    return [
        profile(write_program(program, Path(name).resolve(), changes), mode)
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
    assert "without `--coverage`" in result["findings"][0]["advice"]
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
    base, new = sides(mode, ("(hash ^ c) * 1099511628211u", "hash + c"), program="names")
    assert short(failing(as_json("compare", base, new, status=1))[0]["function"]) == culprit


def test_a_waiver_for_a_rewrite_does_not_cover_a_regression_beside_it():
    pair = sides("gcov-O2", (SWITCH, CHAIN), ("round < 25", "round < 26"))
    Path(".profgate.yml").write_text("functions: {min_impact: 20%}\n")
    result = as_json("compare", *pair, status=1)
    assert short(failing(result)[0]["function"]) == "digest"
    row = next(f for f in result["workloads"][0]["breakdowns"][0]["functions"] if "escapes" in f["function"])
    waiver = f"{{function: count_escapes, from: {row['base']}, up_to: {row['new']}, reason: clearer}}"
    Path(".profgate.yml").write_text(f"functions: {{min_impact: 20%}}\naccept: [{waiver}]\n")
    profgate("compare", *pair, status=1)


def test_tests_that_are_added_one_by_one_are_creep():
    for night in range(5):
        tests = "".join(f"    if (sink == {i + 1}u << 28) sink = {i};\n" for i in range(2 * night))
        built = profile(
            write_program("escaper", Path(str(night)).resolve(), [(SWITCH, SWITCH + tests)]), "gcov-O2"
        )
        profgate("history", "add", built, "--store", "store", "--commit", commit(night), "--date", day(night))
    work = trend("--since", day(0), status=1)["series"][0]
    assert {point["status"] for point in work["change_points"]} == {"warn"}
    assert work["creep"]["status"] == "fail"
    Path(".profgate.yml").write_text("policy: {inconclusive: fail}\n")
    assert {point["status"] for point in trend(status=1)["series"][0]["change_points"]} == {"fail"}


LOOP = """volatile unsigned sink, verbose;
int main() {{
  {prologue}
  for (unsigned i = 0; i < 100000; ++i) {{
    if (i % 1000 {test} 0) {{
      sink = 1;
      sink = 2;
      sink = 3;
      {nested}
    }}
    sink = sink{wrap}+ sink{wrap}+ i;
  }}
}}
"""


@pytest.mark.parametrize("mode", GCOV)
@pytest.mark.parametrize(
    ("edit", "verdict"),
    [
        ({"test": "!=", "prologue": "if (verbose) sink = 9;"}, "fail"),
        ({"nested": "", "wrap": "\n"}, "inconclusive"),
    ],
    ids=["a hot condition inverted", "a hot line wrapped"],
)
def test_a_cold_branch_that_comes_or_goes_changes_no_verdict(mode, edit, verdict):
    plain = {"prologue": "", "test": "==", "nested": "if (i % 3000 == 0) sink = 4;", "wrap": " "}
    for side, parts in (("base", plain), ("new", plain | edit)):
        Path(side).mkdir()
        Path(side, "main.cpp").write_text(LOOP.format(**parts))
    pair = [profile(Path(side).resolve(), mode) for side in ("base", "new")]
    assert as_json("compare", *pair, status=(0, 1))["verdict"] == verdict


@pytest.mark.parametrize("mode", GCOV)
def test_a_narrowed_fast_path_is_one_finding(mode):
    base, new = sides(mode, ("x % 97 != 0", "x % 97 != 0 && sink % 3 != 0"), program="formatter")
    (finding,) = [f for f in failing(as_json("compare", base, new, status=1)) if f["function"]]
    assert short(finding["function"]) == "format" and "calls `" not in finding["cause"]


def test_more_lines_are_shown_as_counted_and_are_no_pass():
    pair = sides("gcov-O0", ("sum = sum * 31 + at[i];", "sum = sum\n * 31\n + at[i];"))
    counted = as_json("show", pair[1])["metrics"][0]["sum"]
    result = as_json("compare", *pair)
    assert total(result, "work")["base"] < total(result, "work")["new"] == counted
    assert result["verdict"] == "inconclusive" and "reformatting" in result["findings"][0]["advice"]


def test_line_counts_alone_leave_wrapped_lines_in_doubt():
    for side, lines in (("base", [1, 900, 900]), ("new", [1, 900, 900, 900]), ("longer", [1, 990, 990])):
        counts = "".join(f"DA:{number},{count}\n" for number, count in enumerate(lines, 1))
        Path(f"{side}.info").write_text(f"SF:a.c\nFN:1,main\nFNDA:1,main\n{counts}end_of_record\n")
    assert as_json("compare", "base.info", "new.info")["verdict"] == "inconclusive"
    profgate("compare", "base.info", "longer.info", status=1)
