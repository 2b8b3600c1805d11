"""A file that is nearly a profile is read, or else refused with its line, the cause and the cure."""

import pytest
from gcov_support import costs, raw, rows, warned, write
from support import DATA, refusal

GCOV_TEXT = """\
        -:    0:Source:t.c
function work called 12 returned 100% blocks executed 100%
       12:    1:int work(int n) {{
       30:    2:  if (x) y();
{}
"""
GERMAN_GPROF = """\
Flaches Profil:

Jedes Muster zählt als 0.01 seconds.
  %    kumulativ   Selbst            Selbst   Gesamt
 Zeit   seconds   seconds  Aufrufe ms/Aufru ms/Aufru  Name
100,00      0,25     0,25       40     6,26     6,26  chore
"""


@pytest.mark.parametrize(
    "remark",
    [
        "Zweig  0 wurde genommen: 50% (fallthrough)",
        "Aufruf  2 gab 100% zurück",
        "безусловный переход  0 выполнен 100%",
        " 2. çağrı hiç çalıştırılmadı",
        "命令  0 は決して実行されません",
        "Lines executed:100.00% of 2",
    ],
)
def test_gcov_text_in_any_language(remark):
    profile = raw(write("t.c.gcov", GCOV_TEXT.format(remark)))
    assert (costs(profile, "lines"), rows(profile)["work"]["calls"]) == ({"work": 42}, 12)


def test_a_damaged_count_is_no_translated_remark():
    assert "t.c.gcov:5:" in refusal("show", write("t.c.gcov", GCOV_TEXT.format("      1x2:    3:  a 1 word")))


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (GERMAN_GPROF, 6, "LC_ALL=C gprof"),
        ("heap profile: 1: 2 [3: 4] @ heap/1048576\n1: 2 [3: 4] @ 0x42\n", 1, "pprof -proto"),
        ("goroutine profile: total 7\n1 @ 0x44cb3\n", 1, "older text format"),
        ("Type: cpu\n      flat  flat%   sum%        cum   cum%\n", 2, "pprof -proto"),
        ("#\n# Samples: 1  of event 'cpu-clock:u'\n   100.00%  app  app  [.] add\n", 2, "perf report"),
        ("# ========\n# captured on    : Mon Jan  4\n# ========\n", 2, "no samples"),
        ("\n Performance counter stats for './app':\n", 2, "perf record"),
        ("-----\nProfile data file 'callgrind.out.1' (creator: callgrind-3.19.0)\n", 2, "callgrind_annotate"),
        ("==12== Callgrind, a call-graph generating cache profiler\n", 1, "callgrind.out.PID"),
        ("desc: (none)\ncmd: ./app\ntime_unit: i\n", 3, "Massif"),
        ("fl=a.c\nfn=main\n1 5\n", 2, "'events:'"),
        ("File 'a.c'\nLines executed:85.00% of 20\n", 2, ".gcda"),
        ("    1|      3|int main() {\n", 1, "-format=lcov"),
        ("        5:   12:  x++;\n", 1, "Source:"),
        ("$ cat app.info\nTN:\nSF:a.c\nDA:1,1\nend_of_record\n", 2, "remove the lines above"),
        ("TN:\n", 1, "no records"),
        ("main;parse 1,200\nmain;emit 3,400\n", 1, "weight"),
        ("12 main;parse\n", 1, "weight first"),
        ("CPU     ID                    FUNCTION:NAME\n", 1, "stackcollapse"),
        ('{"nodes":[{"id":1,"callFrame":{}}]}', 1, "JSON"),
        ("<!DOCTYPE html>\n<title>Sign in</title>\n", 1, "web page"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_text_that_is_refused(content, line, words):
    message = refusal("show", write("file.txt", content))
    assert f"file.txt:{line}: " in message
    assert words in message


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"PERFFILE\0\0", "perf script"),
        (b"adcg\0\0\0\0\0\0\0\0", "version"),
        ((DATA / "stacks/hybrid.pb").read_bytes()[:100], "cut short"),
        ("main;parse 12\n".encode("utf-16-le"), "byte order mark"),
    ],
    ids=["perf", "gcda", "pprof", "utf-16"],
)
def test_binary_data_that_is_refused(content, words):
    assert words in refusal("show", write("file", content))


def test_a_folder_with_only_a_near_miss_names_it():
    write("out/report.txt", GERMAN_GPROF)
    assert "report.txt:6: " in refusal("show", "out")


def test_a_profile_of_nothing_warns():
    assert warned(raw(write("out", "events: Ir\nfn=main\n1 0\n")), "no cost and no calls")


@pytest.mark.parametrize("creator", ["", "creator: callgrind-3.19.0\n"])
def test_callgrind_names_with_quotations(creator):
    names = ["<method 'read' of 'file' objects>", "<method 'read' of 'buffer' objects>", "foldl'", "f<'7'>"]
    text = creator + "events: Ir\n" + "".join(f"fn={name}\n0 5\n" for name in names) + "totals: 20\n"
    assert costs(raw(write("out", text)), "Ir") == dict.fromkeys(names, 5)


def test_xdebug_with_its_rule_and_freed_memory():
    text = "\n==== NEW PROFILING FILE ====\nversion: 1\nevents: Time Memory\n"
    text += "fn=(1)require::o'brien.php\n1 9 -64\n"
    assert costs(raw(write("out", text)), "Time") == {"require::o'brien.php": 9}


def test_old_callgrind_never_defines_an_unknown_object():
    assert costs(raw(write("out", "events: Ir\nob=(8)\nfl=(2)\nfn=f\n1 5\n")), "Ir") == {"f": 5}
