"""Finding and recognising profiles: files, standard input, and folders as users leave them."""

import gzip
import os
import shutil
import subprocess

import pytest
from reading import REPORTS, read, report_text, rows, save, warns
from support import DATA, refusal

BRIEF = report_text("brief")
FLAT = report_text("flat-only")
PROGRAM = """
int step(int n) { return n + 1; }
int main(void) { int n = 0; while (n < 7) n = step(n); return 0; }
"""


def another_run(text, number):
    return text.replace(" 0.13 ", f" 0.{13 + number} ")


def calls(profile, name):
    return sum(f["calls"] for f in profile["functions"] if f["name"] == name)


@pytest.fixture(scope="module")
def profiled(tmp_path_factory):
    """A program with its gmon.out, report, .gcno and .gcda."""
    folder = tmp_path_factory.mktemp("profiled")
    save(folder / "app.c", PROGRAM)
    script = (
        "gcc -pg --coverage -c app.c && gcc -pg --coverage app.o -o app && ./app && gprof app > report.txt"
    )
    subprocess.run(script, shell=True, cwd=folder, check=True)
    return folder


@pytest.fixture
def take(profiled, tmp_path):
    def copy(*names):
        for name in names:
            shutil.copy(profiled / name, tmp_path)
        return tmp_path

    return copy


def test_reads_standard_input():
    assert rows(read("-", input=BRIEF)) == rows(read(REPORTS / "brief.txt"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (
            b"gmon.out: No such file or directory\n",
            "error from gprof, not its report: 'gmon.out: No such file",
        ),
        (b"PERFILE2" + bytes(100), "perf script"),
        (b"\x7fELF" + bytes(100), "--exe"),
        (b"\0\0\0\0\0\0\0\0\3" + bytes(100), "pprof -proto"),
        (b"PK\3\4" + bytes(100), "zip archive"),
        (gzip.compress(BRIEF.encode())[:-200], "damaged or cut short"),
        (b"Flat profile:\n\nEach sam", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_says_what_a_file_is_instead(tmp_path, content, message):
    assert message in refusal("show", save(tmp_path / "data", content))


def test_says_when_there_is_nothing(tmp_path):
    assert "No such file" in refusal("show", tmp_path / "absent")
    assert "holds no profile" in refusal("show", tmp_path)
    save(tmp_path / "perf.data", b"PERFILE2" + bytes(100))
    assert "perf script" in refusal("show", tmp_path)


def test_passes_over_the_rest_of_a_build_tree(tmp_path):
    tree = tmp_path / "new"
    save(tree / "out/deep/report", BRIEF.encode("utf-16"))
    save(tmp_path / "base/report", another_run(BRIEF, 1))
    save(tree / ".git/report", another_run(BRIEF, 2))
    save(tree / "README.md", another_run(BRIEF, 3))
    save(tree / "doc/notes.txt", "gprof prints\n" + FLAT[: FLAT.index(" 33.38")] + "and then its rows.\n")
    save(tree / "doc/broken.gz", gzip.compress(b"some log\n" * 100_000)[:-20])
    save(tree / "CMakeFiles/progress.marks", "2\n")
    save(tree / "CMakeFiles/app.dir/link.txt", "cc -O2 app.o -o app -j 4\n")
    save(tree / "Testing/Temporary/CTestCostData.txt", "unit 1 0.25\nend_to_end 1 12.5\n---\n")
    save(tree / "stamp", "")
    save(tree / "._gmon.out", b"\0\5\x16\7")
    os.mkfifo(tree / "pipe")
    for name, target in {
        "up": "..",
        "here": ".",
        "loop": "loop",
        "dead": "gone",
        "last": "out/deep/report",
    }.items():
        (tree / name).symlink_to(target)
    profile = read(tree, timeout=20)
    assert (profile["runs"], profile["warnings"], profile["other_profiles"]) == (1, [], [])
    assert rows(profile) == rows(read(REPORTS / "brief.txt"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run-2.txt", b""),
        ("run-2.txt", b"gprof: gmon.out: unexpected end of file\n"),
        ("gmon.out.77", b""),
        ("sub/app.gcda", bytes(64)),
        ("app.gcov.json.gz", gzip.compress(b"{}")[:12]),
        ("other.gz", gzip.compress(report_text("default").encode())[:-200]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_profile_in_a_folder_is_refused(tmp_path, name, content):
    save(tmp_path / "run-1.txt", BRIEF)
    save(tmp_path / name, content)
    assert name in refusal("show", tmp_path)


def test_a_large_packed_report_in_a_folder_is_read_to_its_end(tmp_path):
    padded = BRIEF.replace("\f", "\n" * 400_000, 1)
    save(tmp_path / "report.gz", gzip.compress(padded.encode("utf-16")))
    assert calls(read(tmp_path), "fib") == 150049


def test_a_large_pprof_file_is_found_though_its_names_come_last(tmp_path):
    def field(number, payload):
        return bytes([number << 3 | 2, len(payload)]) + payload

    sample = field(2, b"\x08\x01\x10\x01")
    location = field(4, b"\x08\x01" + field(4, b"\x08\x01"))
    strings = b"".join(field(6, text) for text in (b"", b"samples", b"count", b"work"))
    message = (
        field(1, b"\x08\x01\x10\x02") + sample * 60_000 + location + field(5, b"\x08\x01\x10\x03") + strings
    )
    save(tmp_path / "cpu", gzip.compress(message))
    assert read(tmp_path)["metrics"][0]["sum"] == 60_000


def test_a_table_with_semicolons_is_not_taken_for_stacks(tmp_path):
    save(tmp_path / "data/cities.csv", "Oslo;Main Street 12\nBergen;Harbour 3\n")
    save(tmp_path / "report.txt", BRIEF)
    profile = read(tmp_path)
    assert (profile["tool"], profile["other_profiles"]) == ("gprof", [])
    assert warns(profile, "cities.csv")


def test_reports_are_repeated_runs_but_copies_are_not(tmp_path):
    for number in range(3):
        save(tmp_path / f"run-{number}.txt", another_run(BRIEF, number))
    save(tmp_path / "again.txt", BRIEF)
    profile = read(tmp_path)
    assert (profile["runs"], calls(profile, "checksum")) == (3, 150)
    assert warns(profile, "is a copy")


def test_runs_with_one_hot_function_may_coincide(tmp_path):
    for number, seconds in enumerate(["0.11", "0.11", "0.12"]):
        save(tmp_path / f"run-{number}.txt", report_text("static-arcs").replace("0.11", seconds))
    assert read(tmp_path)["runs"] == 3


def test_two_printouts_of_one_run_count_once(tmp_path):
    save(tmp_path / "flat.txt", FLAT)
    save(tmp_path / "graph.txt", report_text("graph-only"))
    profile = read(tmp_path)
    assert (profile["runs"], calls(profile, "fib")) == (1, 150049)


def test_reports_of_different_programs_are_parts_of_one_run(tmp_path):
    save(tmp_path / "server.txt", BRIEF)
    save(tmp_path / "client.txt", report_text("cxx"))
    profile = read(tmp_path)
    assert (profile["runs"], calls(profile, "checksum"), calls(profile, "draw(int)")) == (1, 50, 2000)


def test_what_a_cut_run_lacks_is_not_zero(tmp_path):
    save(tmp_path / "a.txt", FLAT[: FLAT.index("  9.35")])
    save(tmp_path / "b.txt", FLAT[: FLAT.index(" 10.68")])
    assert rows(read(tmp_path)) == [("chore", 80, 0.5), ("fib", 2, 0.26)]
    save(tmp_path / "c.txt", FLAT)
    profile = read(tmp_path)
    assert rows(profile) == rows(read(REPORTS / "flat-only.txt"))
    assert warns(profile, "Left out 2 runs")


def test_each_tool_gives_one_profile_in_its_richest_form(take):
    folder = take("app", "app.c", "gmon.out", "report.txt", "app.gcno", "app.gcda")
    subprocess.run(["gcov", "--json-format", "app.gcda"], cwd=folder, check=True, capture_output=True)
    both = read(folder)
    assert {(p["format"], p["runs"]) for p in [both, *both["other_profiles"]]} == {
        (read(folder / "gmon.out")["format"], 1),
        (read(folder / "app.gcda")["format"], 1),
    }
    for name in ("gmon.out", "report.txt", "app.gcda"):
        (folder / name).unlink()
    assert calls(read(folder), "step") == 7


@pytest.mark.parametrize("name", ["app.gcda", "app.gcno"])
def test_either_gcov_file_brings_the_other(profiled, name):
    assert calls(read(profiled / name), "step") == 7


def test_a_report_stands_in_for_a_gmon_without_its_executable(take):
    folder = take("gmon.out", "report.txt")
    (folder / ".git").mkdir()  # The search for the executable stops here.
    profile = read(folder)
    assert (profile["format"], calls(profile, "step")) == ("gprof-text", 7)
    assert warns(profile, "instead of")
    save(folder / "gmon.out", (folder / "gmon.out").read_bytes()[:-3])
    assert "gmon.out" in refusal("show", folder)


def test_several_reports_outweigh_the_last_runs_gmon(take):
    folder = take("app", "gmon.out")
    for number in range(5):
        save(folder / f"run-{number}.txt", another_run(BRIEF, number))
    assert read(folder)["runs"] == 5


def test_a_snapshot_beside_raw_data_of_its_tool_is_ambiguous(take):
    folder = take("app.gcno", "app.gcda", "report.txt")
    shutil.copy(DATA / "snapshot" / "version-1.snapshot", folder)
    assert "may be stale" in refusal("show", folder)
