"""Reading gcov's JSON, annotated text and intermediate text, and LCOV."""

import json
import shutil

import pytest
from gcov_support import GCOV, costs, raw, rows, shell, warned, write
from support import refusal

HEADER = "        -:    0:Source:a.c\n"


def annotated(count, calls=1):
    return (
        f"{HEADER}function f called {calls} returned NAN % blocks executed -5%\n{count:>9}:    1:f() {{}}\n"
    )


def gcov_json(functions, lines):
    functions = [
        {"name": name, "start_line": first, "end_line": last, "execution_count": 1}
        for name, first, last in functions
    ]
    lines = [{"line_number": n, "count": count, "function_name": name} for n, count, name in lines]
    files = [{"file": "a.c", "functions": functions, "lines": lines}]
    return json.dumps({"format_version": "1", "gcc_version": "10.4.0", "files": files})


ONE_LINE = {
    "text": annotated,
    "json": lambda count: gcov_json([("f", 1, 1)], [(1, count, "f")]),
    "intermediate": lambda count: f"file:a.c\nfunction:1,1,f\nlcount:1,{count}\n",
    "lcov": lambda count: f"TN:\nSF:a.c\nFN:1,f\nFNDA:1,f\nDA:1,{count},c2Vl\nend_of_record\n",
}


@pytest.mark.parametrize("form", ["json", "text", "lcov.info", "lcov-2.0.info", "lcov-2.5.info"])
def test_every_form_of_one_run_has_the_same_total(form):
    profile = raw(GCOV / "gcc-12" / form)
    own = [f for f in profile["functions"] if "program/" in f["file"]]
    assert sum(f["self"]["lines"] for f in own) == 43288
    clamp = rows(profile)["_Z8clamp_toiii"]
    assert (clamp["calls"], clamp["self"]["lines"], clamp["line"]) == (267, 1049, 7)
    assert sorted(f["calls"] for f in own if f["symbol"] == "_ZL6adjusti") == [150, 200]
    assert costs(profile, "lines")["main"] > 1000, "the lines after a lambda are still main's"
    assert (profile["tool"], profile["warnings"]) == ("gcov", [])


@pytest.mark.parametrize("form", ["json", "text"])
def test_template_instances_keep_their_own_lines(form):
    lines = costs(raw(GCOV / "gcc-12" / form), "lines")
    assert [lines[f"_Z6sum_ofI{t}ET_PKS0_i"] for t in "idl"] == [2224, 12, 50]


@pytest.mark.parametrize("report", sorted((GCOV / "reports").iterdir()), ids=lambda path: path.name)
def test_reports_of_other_compilers(report):
    checksum = rows(raw(report))["checksum"]
    assert (checksum["calls"], checksum["self"]["lines"], checksum["line"]) == (200, 13552, 5)


@pytest.mark.parametrize("form", ONE_LINE)
@pytest.mark.parametrize(
    ("count", "cost", "warning"),
    [
        (5_000_000_000, 5_000_000_000, None),
        (-3, -3, "-fprofile-update=atomic"),
        (2**64 - 4096, -4096, "-fprofile-update=atomic"),
        (0, 0, "every line count is zero"),
    ],
)
def test_unusual_counts(form, count, cost, warning):
    profile = raw(write("report", ONE_LINE[form](count)))
    assert costs(profile, "lines") == {"f": cost}
    assert warned(profile, warning) if warning else profile["warnings"] == []


@pytest.mark.parametrize("form", ONE_LINE)
def test_folders_with_the_same_sources_are_repeated_runs(form):
    for run in "12":
        write(f"runs/{run}/report", ONE_LINE[form](5))
    assert raw("runs")["runs"] == 2


def test_folders_with_different_sources_are_one_run():
    write("tree/a/x.gcov", annotated(5))
    write("tree/b/x.gcov", annotated(7).replace("a.c", "b.c"))
    profile = raw("tree")
    assert (profile["runs"], profile["metrics"][0]["sum"]) == (1, 12)


def test_source_text_may_hold_anything():
    text = annotated("1*").encode() + b"        2:    2:// caf\xe9: 9:9:\0\r\n    =====:    3:x\n"
    assert costs(raw(write("a.c.gcov", text)), "lines") == {"f": 3}


def test_rounded_counts_are_a_defect():
    profile = raw(write("a.c.gcov", annotated("8.4k", calls="1.0M")))
    assert (rows(profile)["f"]["calls"], costs(profile, "lines")["f"]) == (1_000_000, 8400)
    assert warned(profile, "--human-readable")


def test_a_header_without_counts_is_a_defect():
    shutil.copytree(GCOV / "gcc-12/text", "text")
    write("text/a.c.gcov", HEADER + "        -:    0:Runs:1\n")
    assert warned(raw("text"), "could not open `a.c`")


def test_lines_outside_functions_go_to_their_file():
    lines = [(1, 5, None), (3, 7, None), (4, 20, "lambda"), (5, 1, "lambda"), (9, 2, None)]
    profile = raw(write("a.json", gcov_json([("f", 3, 6), ("lambda", 4, 4)], lines)))
    assert costs(profile, "lines") == {"f": 8, "lambda": 20, "[a.c]": 7}


def test_demangled_names_keep_their_commas():
    text = "SF:a.c\nFNDA:2,f(int, int)\nDA:2,4\nFN:1,3,f(int, int)\nend_of_record\n"
    assert costs(raw(write("a.info", text)), "lines") == {"f(int, int)": 4}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE_LINE["lcov"](1).replace("end_of_record\n", ""), "expected 'end_of_record'"),
        (ONE_LINE["lcov"]("many"), "expected a count, found 'many'"),
        (ONE_LINE["lcov"](10**30), "does not fit in 64 bits"),
        (ONE_LINE["json"](1)[:-9], "cut short"),
        (ONE_LINE["intermediate"](1) + "lcount:2", "expected a count"),
        (annotated(1) + "       12", "expected a count, a line number"),
        (annotated(1) + "------------------\nf:\n        1:    1:f() {}\n", "cut short"),
    ],
)
def test_a_damaged_report_is_refused(text, message):
    assert message in refusal("show", write("report", text))


@pytest.mark.parametrize("options", ["-b", "-b -m -a -u", "--json-format", ""])
def test_what_the_installed_gcov_prints_for_several_objects(options):
    write("a.c", "int f(int);\nint main(void) {\n  for (int i = 0; i < 9; ++i)\n    f(i);\n}\n")
    write("b.c", "int f(int i) { return i; }\n")
    shell(f"gcc --coverage a.c b.c -o app && ./app && gcov --stdout {options} *.gcda > report")
    profile = raw("report")
    assert costs(profile, "lines") == ({"main": 20, "f": 9} if options else {"[a.c]": 20, "[b.c]": 9})
    assert warned(profile, "gcov -b") == (not options)
