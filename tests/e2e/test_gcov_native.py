"""Reading .gcno and .gcda files."""

import csv
import re
import shutil
from pathlib import Path

import pytest
from gcov_support import GCOV, costs, raw, rows, shell, warned, write
from support import profgate, refusal

VERSIONS = sorted(path.name for path in (GCOV / "versions").iterdir() if path.is_dir())
MAIN = "int step(int);\nint main(void) {\n  for (int i = 0; i < 7; ++i) step(i);\n  return 0;\n}\n"
STEP = "int step(int i) { return i + 1; }\n"


def table(path):
    with open(path) as file:
        return list(csv.DictReader(file, delimiter="\t"))


def assert_counts(profile, expected):
    assert sorted(
        (f["symbol"], Path(f["file"]).name, f["calls"], f["self"]["blocks"], f["self"]["work"])
        for f in profile["functions"]
    ) == [(r["function"], r["file"], int(r["calls"]), int(r["blocks"]), int(r["work"])) for r in expected]


def checksum_files(version="gcc-16"):
    shutil.copytree(GCOV / "versions" / version, "case")
    return Path("case/checksum.gcno"), Path("case/checksum.gcda")


def build(flags=""):
    """Two objects with the same base name, in different folders."""
    write("tree/a/x.c", MAIN)
    write("tree/b/x.c", STEP)
    compile_each = f"for d in a b; do gcc --coverage {flags} -c $d/x.c -o $d/x.o; done"
    shell(f"cd tree && {compile_each} && gcc --coverage a/x.o b/x.o -o ../app")


@pytest.mark.parametrize("version", VERSIONS)
def test_every_layout_gives_gcovs_own_counts(version):
    profile = raw(GCOV / "versions" / version)
    assert_counts(profile, [r for r in table(GCOV / "versions/expected.tsv") if r["compiler"] == version])
    assert profile["compiler"].startswith("clang" if "clang" in version else "gcc " + version.split("-")[1])
    assert profile["warnings"] == []


def test_copies_in_several_objects_add_up_and_file_local_functions_stay_apart():
    profile = raw(GCOV / "gcc-12/native")
    assert_counts(profile, table(GCOV / "gcc-12/expected.tsv"))
    assert [metric["name"] for metric in profile["metrics"]] == ["work", "blocks"]
    assert rows(profile)["mix"]["file"] == "/build/cov/program/checksum.c"


@pytest.mark.parametrize("extension", ["gcno", "gcda"])
def test_a_lone_file_finds_its_partner(extension):
    assert rows(raw(GCOV / f"gcc-12/native/checksum.{extension}"))["mix"]["calls"] == 6276


def test_counts_above_32_bits():
    assert costs(raw(GCOV / "special/over-32-bits"), "blocks") == {"main": 8_800_000_003}


def test_a_negative_arc_is_a_race_unless_it_is_fake():
    assert warned(raw(GCOV / "special/threads-racy"), "-fprofile-update=atomic")
    assert raw(GCOV / "special/fork")["warnings"] == []


def test_a_newer_version_is_tried_with_a_warning():
    for path in checksum_files():
        path.write_bytes(path.read_bytes().replace(b"*26B", b"*19B", 1))
    profile = raw("case")
    assert rows(profile)["mix"]["calls"] == 6276
    assert warned(profile, "GCC 19.1")


def test_a_stamp_mismatch_is_refused():
    assert "rebuilt after it ran" in refusal("show", GCOV / "special/stamp-mismatch")


def test_a_checksum_mismatch_is_refused():
    _, data = checksum_files()
    data.write_bytes(data.read_bytes().replace(bytes.fromhex("e8e95ddb"), b"\1\2\3\4", 1))
    assert "does not fit" in refusal("show", "case")


def test_data_without_notes_is_refused():
    checksum_files()[0].unlink()
    assert "checksum.gcno, was not found" in refusal("show", "case")


def test_notes_without_any_data_mean_a_crash():
    checksum_files()[1].unlink()
    assert warned(raw("case"), "did not exit normally")


def test_notes_without_data_among_others_are_named():
    shutil.copytree(GCOV / "gcc-12/native", "case", ignore=shutil.ignore_patterns("checksum.gcda"))
    profile = raw("case")
    assert warned(profile, "checksum.gcno")
    assert rows(profile)["mix"]["calls"] == 0


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("size", [0, 6, 16, 32, 52, 101, -4])
def test_a_cut_file_is_refused(which, size):
    path = checksum_files()[which]
    path.write_bytes(path.read_bytes()[:size])
    assert path.name in refusal("show", "case")


@pytest.mark.parametrize(
    ("flags", "run"),
    [
        ("", "./app"),
        ("-frandom-seed=1", "GCOV_PREFIX=tree/out ./app"),
        ("", "GCOV_PREFIX=tree/out GCOV_PREFIX_STRIP=2 ./app"),
        ("-frandom-seed=1 -fprofile-dir=$PWD/out", "./app"),
    ],
)
def test_data_finds_its_notes_wherever_it_was_written(flags, run):
    build(flags)
    write("tree/CMakeFiles/3.25.1/CompilerIdC/a.gcno", (GCOV / "versions/gcc-9/checksum.gcno").read_bytes())
    shell(run)
    profile = raw("tree")
    assert {symbol: row["calls"] for symbol, row in rows(profile).items()} == {"main": 1, "step": 7}
    assert (profile["runs"], profile["warnings"]) == (1, [])


def test_whole_copies_of_the_data_are_repeated_runs():
    build()
    shell("for n in 1 2 11; do GCOV_PREFIX=tree/run$n ./app; done")
    profile = raw("tree")
    assert (profile["runs"], rows(profile)["step"]["calls"]) == (3, 21)

    next(Path("tree/run2").rglob("a/x.gcda")).unlink()
    profile = raw("tree")
    assert (profile["runs"], rows(profile)["step"]["calls"]) == (1, 21)


def test_runs_may_each_have_a_copy_of_the_notes():
    for run in "ab":
        shutil.copytree(GCOV / "gcc-12/native", f"runs/{run}")
    assert raw("runs")["runs"] == 2


def test_dump_lists_contents_and_positions():
    notes, data = checksum_files("gcc-15-paths")
    listed = profgate("dump", "-l", "-p", notes).stdout
    for text in ["version 15.3", "mix at program/checksum.c:3:", "prime paths:", "conditions: 1", " true"]:
        assert text in listed
    offset = int(re.search(r"(\d+)  function", listed)[1])
    assert notes.read_bytes()[offset : offset + 4] == b"\0\0\0\1"
    assert "0: 200 6276 6276" in profgate("dump", "-l", data).stdout
    assert "6276 6276" not in profgate("dump", data).stdout


@pytest.mark.parametrize("version", VERSIONS)
def test_dump_knows_every_record(version):
    listed = profgate("dump", "-l", *checksum_files(version)).stdout
    assert "unknown" not in listed
    assert f"runs {3 if 'three' in version else 1}," in listed


def test_dump_gives_the_working_sets_of_gcov_dump():
    listed = profgate("dump", "-w", GCOV / "versions/gcc-7/checksum.gcda").stdout
    sets = re.findall(r"%: counters (\d+), least (\d+)", listed)
    assert len(sets) == 128
    assert [sets[i] for i in (0, 63, 126, 127)] == [("1", "8361"), ("5", "4180"), ("179", "8"), ("262", "5")]


def test_dump_computes_working_sets_without_a_histogram():
    # The counters are 6276 three times, 200, 113, 30 and 10.
    listed = profgate("dump", "-w", GCOV / "versions/gcc-9/checksum.gcda").stdout
    assert "50.00%: counters 2, least 6276" in listed
    assert "99.90%: counters 6, least 30" in listed


def test_dump_shows_the_records_before_the_damage():
    notes, _ = checksum_files()
    notes.write_bytes(notes.read_bytes()[:-30])
    done = profgate("dump", notes, status=2)
    assert "collatz_steps" in done.stdout
    assert "cut short" in done.stderr
