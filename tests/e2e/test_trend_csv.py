"""CSV files as spreadsheets save them."""

import random
from pathlib import Path

import pytest
from histories import steps, trend
from support import refusal, with_reason

SAME_TABLE = {
    "plain": "date,ms\n2026-01-12,1234.5\n2026-01-13,\n2026-01-14,987\n",
    "newest first": "date,ms\n2026-01-14,987\n2026-01-13,n/a\n2026-01-12,1234.5",
    "renamed": "Run on,Commit SHA,ms\n2026/01/14,1234567,987\n2026/01/13,12e4567,\n2026/01/12,a,1234.5",
    "German": "sep=;\r\nDate;ms;\r\n12.01.2026;1.234,5;\r\n13.01.2026;#N/A;\r\n14.01.2026;987;\r\n;;\r\n",
    "US": '\ufeffNightly,\n\nDate , ms\n1/12/26,"1,234.50"\n1/13/26,-\n1/14/26,9.87E+02\nAverage,1110\n',
    "tabs": "date\tnote\tms\n12-Jan-26\ta, b\t1\u202f234,5 ms\nJan 13, 2026\t\t\n14 January 2026\t\t987 ms\n",
    "serial dates": 'date,note,ms\n46034,"two\nlines, ""quoted""",1234.5\n46035,,\n46036,,987\n',
    "zones": "time,ms\n2026-01-11T23:00:00-01:00,1234.5\n2026-01-13 12:00 AM,\n2026-01-14T00:00:00Z,987\n",
}


@pytest.mark.parametrize("style", SAME_TABLE)
def test_spellings_of_one_table(style):
    Path("a.csv").write_bytes(SAME_TABLE[style].encode())
    result = trend(source="a.csv")
    assert [(one["name"], one["values"]) for one in result["series"]] == [("ms", [1234.5, None, 987])]
    dates = [run["date"] for run in result["workloads"][0]["runs"]]
    assert dates == [f"2026-01-{day}T00:00:00Z" for day in (12, 13, 14)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no headings"),
        ("1,2\n3,4\n", "no headings"),
        ("a;b\n1.234;5\n998;6\n", "a.csv:2: '1.234' in the column 'a' is ambiguous"),
        ('a,b\n"1,234",5\n', "is ambiguous"),
        ("a;b\n1,5;1\n2.5;1\n", "a.csv:3: '2.5'"),
        ("date,a\n01/02/2026,1\n01/03/2026,2\n", "a.csv:2: '01/02/2026' is an ambiguous date"),
        ("date,a\n2026-01-01,1\n2026-02-30,2\n", "a.csv:3: '2026-02-30' is not a date"),
        ("a\n1\n2\ncrashed\n", "a.csv:4: 'crashed' in the column 'a' is not a number"),
        ("commit,a\nx,crashed\ny,1\nz,2\n", "a.csv:2: 'crashed'"),
        ("a\n1e-300\n1\n", "out of range"),
        ("a\n900 ms\n1.1 s\n", "another unit"),
        ("a\n1,5\n2,5\n", "this row has 2 cells"),
        ("a,a\n1,2\n", "two columns are named"),
        ('a,b\n1,"2\n', "never closed"),
        ("commit,time\nabc,1.5\n", "needs another name"),
        ("PK\3\4\0", "not a CSV file"),
    ],
)
def test_doubtful_files_are_refused(text, message):
    Path("a.csv").write_text(text)
    assert message in refusal("trend", "a.csv")


def write_column(level, count):
    rng = random.Random(1)
    rows = [f"c{i},{level(i) + rng.gauss(0, 1):.2f}" for i in range(count)]
    Path("a.csv").write_text("\n".join(["commit,load time", *rows]))


def test_a_fresh_step_fails_a_spike_does_not_and_the_waiver_fits():
    write_column(lambda i: 130 if i in (20, 59) else 100, 60)
    assert steps(trend(source="a.csv")) == {}
    write_column(lambda i: 110 if i >= 57 else 100, 60)
    (series,) = trend(source="a.csv", status=1)["series"]
    assert series["newest_level"] == pytest.approx(110, abs=2)
    (point,) = series["change_points"]
    assert (point["index"], point["commit"]) == (57, "c57")
    Path(".profgate.yml").write_text(f"version: 1\naccept: [{with_reason(point['waiver'])}]\n")
    assert steps(trend(source="a.csv")) == {"load time": [(57, "accepted")]}


def test_noisy_creep_is_no_step():
    write_column(lambda i: 100 * 1.005**i, 30)
    result = trend("--since", "c0", source="a.csv", status=1)
    assert steps(result) == {}
    assert result["series"][0]["creep"]["status"] == "fail"


def test_a_new_compiler_is_no_regression():
    Path("a.csv").write_text("compiler,ms\n" + "gcc 12,100\n" * 8 + "gcc 13,120\n" * 6)
    (point,) = trend(source="a.csv")["series"][0]["change_points"]
    assert (point["index"], point["status"]) == (8, "environment")
    assert point["note"] == "the compiler changed from `gcc 12` to `gcc 13`"


@pytest.mark.parametrize(("cell", "status"), [("", "missing"), ("#DIV/0!", "missing"), ("0", "broken")])
def test_a_night_without_a_value_is_no_pass_and_no_level(cell, status):
    rows = "commit,ms\n" + "".join(f"c{i},{1200 + i % 3}\n" for i in range(8)) + f"c8,{cell}\n"
    Path("a.csv").write_text(rows)
    result = trend(source="a.csv")
    assert (result["verdict"], result["workloads"][0]["gaps"][0]["status"]) == ("inconclusive", status)
    assert "`c8`" in result["summary"]
    Path("a.csv").write_text(rows + "c9,1201\n")
    result = trend(source="a.csv")
    assert (result["verdict"], result["series"][0]["values"][-2:]) == ("pass", [None, 1201])
