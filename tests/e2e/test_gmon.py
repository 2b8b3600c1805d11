"""gmon.out with its executable: right figures, the right executable, and refusals."""

import csv
import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from support import DATA, as_json, profgate, refusal

GMON = DATA / "gmon"
CASES = sorted(path.parent.name for path in GMON.glob("*/expected.tsv"))
CHORES = """
static void chore(void) {
  for (volatile int i = 0; i < 1000; i++) {}
}
int main(void) {
  for (int i = 0; i < ROUNDS; i++) chore();
}
"""


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def raw(path, *options):
    return as_json("show", path, "--raw", *options)


def row(profile, name):
    (found,) = (function for function in profile["functions"] if function["name"] == name)
    return found


def edges(profile):
    names = [function["name"] for function in profile["functions"]]
    return sorted((names[edge["caller"]], names[edge["callee"]], edge["calls"]) for edge in profile["edges"])


def place(source, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(GMON / source, target)


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def build_and_run(folder, *flags, rounds=7):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "chores.c").write_text(CHORES)
    run("gcc", "-pg", f"-DROUNDS={rounds}", *flags, "chores.c", "-o", "app", cwd=folder)
    run("./app", cwd=folder)


@pytest.mark.parametrize("case", CASES)
def test_calls_time_and_callers_are_right(case):
    profile = raw(GMON / case)
    read = [(f["name"], f["calls"] or 0, f["self"]["time"]) for f in profile["functions"]]
    read = sorted(entry for entry in read if entry[1] or entry[2])
    rows = table(GMON / case / "expected.tsv")
    expected = sorted((r["function"], int(r["calls"] or 0), float(r["self_seconds"])) for r in rows)
    assert read == [(name, calls, pytest.approx(time, abs=1e-4)) for name, calls, time in expected]
    arcs = table(GMON / case / "arcs.tsv")
    assert edges(profile) == sorted((a["caller"], a["callee"], int(a["calls"])) for a in arcs)


@pytest.mark.parametrize("case", CASES)
def test_only_weaker_data_gets_a_warning(case):
    expected = {"threads": ["not exact"], "shared-library": ["shared libraries"]}.get(case, [])
    warnings = raw(GMON / case)["warnings"]
    assert len(warnings) == len(expected)
    assert all(part in warning for part, warning in zip(expected, warnings, strict=True))


def test_files_lines_aliases_and_compiler():
    profile = raw(GMON / "three-runs")
    assert (profile["runs"], profile["compiler"]) == (3, "gcc 12.2")
    assert (row(profile, "fib")["file"], row(profile, "fib")["line"]) == ("basic/main.c", 9)
    assert row(profile, "checksum")["aliases"] == ["checksum_alias"]
    assert row(profile, "by_value")["calls"] is None
    assert row(profile, "fib")["object"] is None
    assert sum(line["cost"] for line in profile["lines"]) == pytest.approx(2.24)
    assert raw(GMON / "cxx-clang")["compiler"] == "clang 14"


def test_a_cold_piece_is_placed_with_its_function():
    profile = raw(GMON / "clones")
    assert row(profile, "validate.cold")["line"] == row(profile, "validate")["line"] == 20


@pytest.mark.parametrize("case", ["armhf-thumb", "mingw64"])
def test_statics_have_files_without_debug_information(case):
    chores = {f["file"]: f["calls"] for f in raw(GMON / case)["functions"] if f["name"] == "chore"}
    assert chores == {"left.c": 40, "right.c": 700}


def test_dwarf_in_a_pe_file():
    assert row(raw(GMON / "mingw64"), "_mcount_private")["file"].endswith("profile/mcount.c")


def test_an_image_that_windows_moved():
    data = bytearray((GMON / "mingw64/gmon.out").read_bytes())
    first_arc = struct.unpack_from("<I", data, 16)[0]
    for pair in [0, *range(first_arc, len(data), 24)]:
        struct.pack_into(
            "<2Q", data, pair, *(a + 0x7FF600000000 for a in struct.unpack_from("<2Q", data, pair))
        )
    Path("gmon.out").write_bytes(data)
    moved = raw("gmon.out", "--exe", GMON / "mingw64/app.exe")
    assert moved["functions"] == raw(GMON / "mingw64")["functions"]


@pytest.mark.parametrize(
    "flags",
    ["-g", "-gdwarf-4 -no-pie", "-g -gz", "-g -gsplit-dwarf", "-g -static", "-g -flto", "-g -fno-plt"],
)
def test_fresh_builds(flags, tmp_path):
    build_and_run("build", *flags.split())
    profile = raw("build/gmon.out")
    chore = row(profile, "chore")
    assert (chore["file"], chore["line"]) == (str(tmp_path.resolve() / "build/chores.c"), 2)
    assert ("main", "chore", 7) in edges(profile)
    assert profile["warnings"] == []


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_separate_debug_file(build_id):
    build_and_run("build", "-g", f"-Wl,--build-id={build_id}")
    run("objcopy", "--only-keep-debug", "build/app", "app.debug")
    run("strip", "build/app")
    assert "stripped" in refusal("show", "build/gmon.out")
    given = raw("build/gmon.out", "--exe", "app.debug")
    assert (row(given, "chore")["line"], edges(given)) == (2, [("main", "chore", 7)])

    run("objcopy", "--add-gnu-debuglink=app.debug", "build/app")
    Path("build/.debug").mkdir()
    shutil.move("app.debug", "build/.debug")
    assert raw("build/gmon.out")["functions"] == given["functions"]

    build_and_run("other", "-g", f"-Wl,--build-id={build_id}", rounds=8)
    run("objcopy", "--only-keep-debug", "other/app", "build/.debug/app.debug")
    assert "stripped" in refusal("show", "build/gmon.out")


def test_a_debug_file_by_build_id():
    build_and_run("build", "-g", "-Wl,--build-id=0xab12cd34")
    Path("build/.build-id/ab").mkdir(parents=True)
    run("objcopy", "--only-keep-debug", "build/app", "build/.build-id/ab/12cd34.debug")
    run("strip", "build/app")
    assert row(raw("build/gmon.out"), "chore")["line"] == 2


def test_the_executable_is_told_from_others_beside_it():
    place("clones/gmon.out", "run/gmon.out")
    for case in ("cxx-clang", "clones", "armhf-thumb"):
        place(f"{case}/app", f"run/{case}")
    place("clones/app", "run/a copy")
    os.chmod("run/clones", 0o644)
    assert row(raw("run/gmon.out"), "validate")["calls"] == 1000


def test_two_programs_that_both_fit_are_ambiguous():
    build_and_run("one", rounds=7)
    build_and_run("two", rounds=8)
    shutil.copy("two/app", "one/other")
    assert "--exe" in refusal("show", "one/gmon.out")
    assert row(raw("one/gmon.out", "--exe", "one/app"), "chore")["calls"] == 7


@pytest.mark.parametrize("where", ["project/out/run/bin/app", "project/out/app", "project/build/bin/app"])
def test_the_executable_is_found_nearby(where):
    place("clones/gmon.out", "project/out/run/gmon.out")
    place("clones/app", where)
    assert row(raw("project/out/run/gmon.out"), "validate")["calls"] == 1000


def test_the_other_sides_executable_is_not_borrowed():
    Path(".git").mkdir()
    place("clones/gmon.out", "base/gmon.out")
    place("clones/gmon.out", "new/gmon.out")
    place("clones/app", "new/app")
    assert "--exe" in refusal("show", "base/gmon.out")


def test_different_executables_are_parts_of_one_run():
    for case in ("clones", "wrong-caller"):
        place(f"{case}/app", f"side/{case}")
        place(f"{case}/gmon.out", f"side/gmon.{case}")
    profile = raw("side")
    assert profile["runs"] == 1
    assert (row(profile, "validate")["object"], row(profile, "leaf1")["object"]) == ("clones", "wrong-caller")


def test_a_sum_is_not_another_run():
    shutil.copytree(GMON / "three-runs", "side")
    place("three-runs-sum/gmon.out", "side/gmon.all")
    profile = raw("side")
    assert (profile["runs"], row(profile, "fib")["calls"]) == (3, 450147)
    assert "gprof -s" in profile["warnings"][0]


@pytest.mark.parametrize(
    ("executable", "cause"),
    [
        ("cxx-clang/app", "the profile covers"),
        ("wrong-caller/app", "the profile covers"),
        ("armhf-thumb/app", "another kind of processor"),
        ("clones/arcs.tsv", "not an ELF or PE"),
        ("clones/missing", "No such file"),
    ],
)
def test_a_wrong_executable_is_refused(executable, cause):
    assert cause in refusal("show", GMON / "clones/gmon.out", "--exe", GMON / executable)


def test_code_that_moved_within_the_same_range_is_refused():
    data = bytearray((GMON / "clones/gmon.out").read_bytes())
    struct.pack_into("<Q", data, len(data) - 12, struct.unpack_from("<Q", data, len(data) - 12)[0] + 1)
    Path("gmon.out").write_bytes(data)
    assert "no call to mcount" in refusal("show", "gmon.out", "--exe", GMON / "clones/app")


@pytest.mark.parametrize("case", ["clones", "bsd44-32", "old-bsd-32be"])
@pytest.mark.parametrize("size", [20, 50, 1000, -7])
def test_a_cut_file_is_refused(case, size):
    Path("gmon.out").write_bytes((GMON / case / "gmon.out").read_bytes()[:size])
    assert "cut short" in refusal("show", "gmon.out", "--exe", GMON / case / "app")


@pytest.mark.parametrize("executable", ["clones/app", "mingw64/app.exe"])
def test_a_cut_executable_is_refused(executable):
    Path("app").write_bytes((GMON / executable).read_bytes()[:9000])
    assert "cut short" in refusal("show", (GMON / executable).with_name("gmon.out"), "--exe", "app")


def test_dump_names_the_functions():
    listing = profgate("dump", GMON / "wrong-caller/gmon.out", "-l", "-p", "-w").stdout
    assert "20: histogram 0x400000 to 0x401378, 1248 bins" in listing
    assert "arc 0x401240 <wrap2> -> 0x401225 <leaf2>, count 10000\n" in listing
    assert "<leaf1>, samples" in listing
    assert "6 of 12 arcs make 50% of the calls" in listing


def test_dump_needs_no_executable_and_stops_at_the_damage():
    Path(".git").mkdir()
    Path("gmon.out").write_bytes((GMON / "wrong-caller/gmon.out").read_bytes()[:-7])
    done = profgate("dump", "gmon.out", status=2)
    assert "GNU layout, 64-bit, little-endian" in done.stdout
    assert done.stdout.count("\narc ") == 11
    assert "cut short" in done.stderr
