"""gprof's text report: as printed, as copied, and as cut or edited."""

import csv
import gzip
import re

import pytest
from reading import REPORTS, read, report_text, rows, save, warns
from support import refusal

BRIEF = report_text("brief")
FLAT = report_text("flat-only")
FIB_ROW = " 17.36      0.38     0.13        1   130.18   130.18  fib\n"


@pytest.fixture
def read_text(tmp_path):
    return lambda content: read(save(tmp_path / "report.txt", content))


def edges(profile):
    names = [(f["name"], f["file"]) if f["name"] == "chore" else f["name"] for f in profile["functions"]]
    return {(names[e["caller"]], names[e["callee"]]): e["calls"] for e in profile["edges"]}


def each_line(text, change):
    return "\n".join(change(number, line) for number, line in enumerate(text.split("\n"), 1))


@pytest.mark.parametrize("name", sorted(path.stem for path in REPORTS.glob("*.txt")))
def test_reads_calls_and_time(name):
    with open(REPORTS / f"{name}.expected.tsv", encoding="utf-8") as file:
        table = list(csv.reader(file, delimiter="\t"))[1:]
    expected = [(function, int(calls or 0), float(seconds)) for function, calls, seconds in table]
    profile = read(REPORTS / f"{name}.txt")
    assert rows(profile) == sorted(row for row in expected if row[1] or row[2])
    assert not warns(profile, "cut short")


@pytest.mark.parametrize("name", ["default", "graph-only", "inline-file-names", "line-level-statics"])
def test_ties_edges_to_the_right_one_of_two_namesakes(name):
    assert edges(read(REPORTS / f"{name}.txt")) == {
        ("main", "left_entry"): 1,
        ("main", "right_entry"): 1,
        ("left_entry", ("chore", "left.c")): 40,
        ("right_entry", ("chore", "right.c")): 700,
        ("main", "fib"): 1,
        ("fib", "fib"): 150048,
        ("main", "is_even"): 100,
        ("is_even", "is_odd"): 12500,
        ("is_odd", "is_even"): 12450,
        ("main", "checksum"): 50,
        ("main", "weak_hook"): 50,
        ("main", "sort_numbers"): 1,
    }


def test_arcs_that_never_ran_are_no_edges():
    assert edges(read(REPORTS / "static-arcs.txt")) == {("main", "busy"): 50}


def test_blank_calls_are_unknown():
    assert {f["name"] for f in read(REPORTS / "brief.txt")["functions"] if f["calls"] is None} == {
        "main",
        "by_value",
    }


@pytest.mark.parametrize("addresses", [True, False])
def test_line_mode_gives_lines(read_text, addresses):
    text = report_text("line-level")
    profile = read_text(text if addresses else re.sub(r" @ \w+", "", text))
    lines = {(profile["functions"][c["function"]]["name"], c["line"]): c["cost"] for c in profile["lines"]}
    assert (lines["validate", 21], lines["validate", 22]) == (0.06, 0.04)
    assert ("validate", 1000, 0.1) in rows(profile)


def test_a_functions_first_line_is_not_a_hot_line():
    assert read(REPORTS / "inline-file-names.txt")["lines"] == []


COPIES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "collapsed": lambda text: each_line(text, lambda _, line: " ".join(line.split())),
    "tabs": lambda text: re.sub("  +", "\t", text),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "latin-1 no-break spaces": lambda text: text.replace(" ", "\u00a0").encode("latin-1"),
    "line numbers": lambda text: each_line(text, lambda n, line: f"{n:4} {line}").replace("\f", "\\f"),
    "grep -n": lambda text: each_line(text, lambda n, line: f"{n}:{line}"),
    "quoted": lambda text: each_line(text, lambda _, line: f"> {line}"),
    "ci log": lambda text: each_line(text, lambda n, line: f"2025-03-01T10:00:{n % 60:02}.1Z {line}"),
    "decimal commas": lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", text),
    "one line": lambda text: " ".join(text.split()),
    "in notes": lambda text: f"# Run 3\n\n2 threads, -O2\n```\n{text}```\n1.5 times faster than before\n",
}


@pytest.mark.parametrize("name", ["default", "cxx", "traditional", "line-level"])
@pytest.mark.parametrize("how", COPIES)
def test_a_copy_reads_as_the_original(read_text, name, how):
    original, copy = read(REPORTS / f"{name}.txt"), read_text(COPIES[how](report_text(name)))
    for field in ("functions", "edges", "lines", "metrics", "warnings"):
        assert copy[field] == original[field]


def test_letters_that_end_like_a_no_break_space_are_kept(read_text):
    assert ("voilà", 1, 0.13) in rows(read_text(FLAT.replace("fib", "voilà")))


def test_several_reports_need_a_number(tmp_path):
    path = save(tmp_path / "notes.txt", f"before\n{BRIEF}after\n{report_text('brief-slower')}")
    assert "holds 2 gprof reports" in refusal("show", path)
    assert "there is no #3" in refusal("show", f"{path}#3")
    assert "numbered from 1" in refusal("show", f"{path}#0")
    assert rows(read(f"{path}#1")) == rows(read(REPORTS / "brief.txt"))
    assert rows(read(f"{path}#2")) == rows(read(REPORTS / "brief-slower.txt"))
    assert rows(read(save(tmp_path / "notes.txt#2", FLAT))) == rows(read(REPORTS / "flat-only.txt"))


@pytest.mark.parametrize(
    "row",
    [
        " 17.36      0.38     0.39        1   130.18   130.18  fib\n",
        " 38.61      0.64     0.39        1   390.00   390.00  fib\n",
        "tripled:\n17.36 0.38 0.390 1 130.18 130.18 fib\n",
    ],
)
def test_an_edited_self_column_is_the_truth(read_text, row):
    profile = read_text(BRIEF.replace(FIB_ROW, row))
    assert ("fib", 150049, 0.39) in rows(profile)
    assert len(rows(profile)) == 11
    assert warns(profile, "the self column is used")
    assert not warns(profile, "cut short")


@pytest.mark.parametrize(
    "text",
    [
        FLAT[: FLAT.index("  9.35")],
        FLAT[: FLAT.index("70.10")],
        FLAT.replace(FIB_ROW, "...\n"),
        BRIEF[: BRIEF.index("[4]     17.3")],
        report_text("graph-only").split("[5]     16.0")[0],
        report_text("line-level-statics").split("\f", 1)[1],
    ],
    ids=["first rows", "mid row", "gap", "graph", "graph alone", "graph by line"],
)
def test_notices_a_report_cut_short(read_text, text):
    assert warns(read_text(text), "cut short")


def test_samples_outside_any_function_are_no_cut(read_text):
    assert read_text(FLAT.replace("33.38", "30.00"))["warnings"] == []


def test_the_graph_makes_up_for_missing_rows(read_text):
    profile = read_text(BRIEF[: BRIEF.index("  9.35")] + BRIEF[BRIEF.index("\f") :])
    assert rows(profile) == rows(read(REPORTS / "brief.txt"))
    assert not warns(profile, "cut short")


def test_a_graph_without_its_dashes_gives_no_wrong_edges(read_text):
    profile = read_text(re.sub("---+", "", BRIEF))
    assert profile["edges"] == []
    assert rows(profile) == rows(read(REPORTS / "brief.txt"))
    assert warns(profile, "lost the dashes")


@pytest.mark.parametrize("damage", ["0.1x", "-0.13", "nan", "1e999", "9" * 400])
def test_a_damaged_row_is_refused_with_its_line(tmp_path, damage):
    path = save(tmp_path / "report.txt", FLAT.replace("0.13", damage))
    assert "report.txt:7: expected a row" in refusal("show", path)


def test_a_report_without_rows_is_a_defect(read_text):
    assert warns(read_text(FLAT[: FLAT.index(" 33.38")]), "has no rows")


def test_warns_where_gprof_is_wrong(read_text):
    assert warns(read(REPORTS / "c-clones-misattributed.txt"), "`frame_dummy`")
    assert warns(read(REPORTS / "mingw64-garbage-counts.txt"), "impossible call counts")
    assert not warns(read(REPORTS / "wide-numbers.txt"), "impossible call counts")
    assert warns(read_text(FLAT.replace(" 12500", " -2147483648")), "impossible call counts")
    assert warns(read_text(FLAT.replace("by_value", "solve._omp_fn.0")), "threads")
    assert not warns(read_text(FLAT.replace("checksum", "thread_count")), "threads")


def test_embedded_cycles_keep_their_multiplier(read_text):
    profile = read_text("""Flat profile:
                                         self      total
     cumulative       self             cycles     cycles
  %      cycles     cycles    calls     /call      /call  name
           (K)        (K)                (K)        (K)
75.00     300.00    300.00     1000      0.30       0.30  filter
25.00     400.00    100.00        1    100.00     400.00  main
""")
    assert [f["self"] for f in profile["functions"]] == [{"Kcycles": 300}, {"Kcycles": 100}]
