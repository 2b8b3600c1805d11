"""Input past a limit, and a machine that runs out of something, give exit status 2 and a clear message."""

import gzip
import os
import resource
import subprocess
from pathlib import Path

import pytest
from support import BINARY, DATA, profgate, refusal

MIB = 1 << 20
PROFILE = DATA / "callgrind/plain/out"
UNDER_ASAN = b"__asan_init" in BINARY.read_bytes()
needs_memory_cap = pytest.mark.skipif(UNDER_ASAN, reason="ASan reserves terabytes of address space")


def capped(memory=200 * MIB, file_size=None):
    """Options that cap a process's memory, processor time and files. A breach of the time kills it."""

    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        if not UNDER_ASAN:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        if file_size is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

    return {"preexec_fn": apply}


def packed(mebibytes):
    """Gzip members may follow one another."""
    return gzip.compress(b"main;parse 1000\n" * (MIB // 16)) * mebibytes


def field(number, content):
    """A protocol buffer's field of bytes."""
    size, prefix = len(content), [number << 3 | 2]
    while size >= 128:
        prefix.append(size & 127 | 128)
        size >>= 7
    return bytes([*prefix, size]) + content


def pprof(types=1, inlined=1):
    strings = b"".join(field(6, text) for text in [b"", b"count", *(b"event%d" % i for i in range(types))])
    sample_types = b"".join(
        field(1, bytes([8, (i + 2) & 127 | 128, (i + 2) >> 7, 16, 1])) for i in range(types)
    )
    location = field(4, b"\x08\x01" + field(4, b"\x08\x01") * inlined)
    sample = field(2, b"\x08\x01" + b"\x10\x01" * types)
    return sample_types + sample + location + field(5, b"\x08\x01\x10\x01") + strings


def doubling_type(levels):
    """A mangled type in which each level names the one below it twice."""
    return "1AI" + "S_I" * levels + "iE" + "".join(f"S{level}_E" for level in SEQUENCE[:levels])


DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
SEQUENCE = [*DIGITS, *("1" + digit for digit in DIGITS)]
ALIASES = "a: &a [" + "x" * 100_000 + "]\nb: &b [" + "*a," * 100 + "]\nc: [" + "*b," * 100 + "]"
SHOW, RULES = ("show",), ("rules", "check")
PAST_A_LIMIT = {
    "gzip bomb": (SHOW, lambda: packed(2049), "unpacks to more than 2 GiB"),
    "gzip within gzip": (SHOW, lambda: gzip.compress(packed(2049)), "not a profile"),
    "deep gcov JSON": (
        SHOW,
        lambda: '{"gcc_version": "12", "format_version": "1", "files": ' + "[" * MIB,
        "deep",
    ),
    "deep result": (("report",), lambda: '{"schema": 1, "findings": ' + "[" * MIB, "deep"),
    "deep rules": (RULES, lambda: "ignore: " + "[" * 100_000 + "]" * 100_000, "more than 8 levels"),
    "long rules": (RULES, lambda: "# comment\n" * 220_000, "at most 2 MiB"),
    "alias bomb": (RULES, lambda: ALIASES, "more than 32 MiB"),
    "large regex": (RULES, lambda: "ignore: ['/" + r"\pL{999}" * 9 + "/']", "too large"),
    "callgrind events": (
        SHOW,
        lambda: "# callgrind format\nevents:" + "".join(f" E{i}" for i in range(65)) + "\nfn=f\n1 1\n",
        "1 to 64",
    ),
    "pprof events": (SHOW, lambda: pprof(types=1001), "1,000 events"),
    "pprof inlining": (SHOW, lambda: pprof(inlined=1001), "1000 inlined frames"),
    "CSV cells": (("trend",), lambda: ",".join(f"c{i}" for i in range(5000)) + "\n1" * 4001, "20 million"),
    "pack search": (SHOW, lambda: f"main;_Z1fDp{doubling_type(60)} 5\n", "too long to demangle"),
    "Rust binder": (SHOW, lambda: "main;_RNvMINtC1a1SFGzzzzzzzzzz_EuEh1f 5\n", "too long to demangle"),
    "backtracking": (SHOW, lambda: f"main;_ZN1Acv{'T_I' * 60}i{'E' * 60}Ev 5\n", "too long to demangle"),
}


@pytest.mark.parametrize(("command", "make", "message"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(command, make, message):
    content = make()
    Path("input").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert message in refusal(*command, "input", **capped())


def test_rules_extend_at_most_sixteen_files():
    for index in range(17):
        Path(f"{index}.yml").write_text(f"extends: {index + 1}.yml\n" if index < 16 else "hot: 90%\n")
    profgate(*RULES, "1.yml")
    assert "more than 16 files" in refusal(*RULES, "0.yml")


def test_a_name_that_would_demangle_to_terabytes_stays_mangled():
    symbol = f"_Z1f{doubling_type(40)}"
    Path("input").write_text(f"main;{symbol} 5\n")
    assert f'"name": "{symbol}"' in profgate("show", "input", "--format", "json", **capped()).stdout


def test_highly_packed_data_within_the_limit_is_read_whole():
    Path("input").write_bytes(gzip.compress(b"main;parse 7\n" + b"#" * (40 * MIB) + b"\nmain;last 9\n"))
    assert profgate("show", "input", "--format", "folded", **capped()).stdout == "main;last 9\nmain;parse 7\n"


@needs_memory_cap
@pytest.mark.parametrize("source", ["packed", "mapped", "/dev/zero"])
def test_input_larger_than_memory_is_refused(source):
    Path("packed").write_bytes(packed(300))
    Path("mapped").touch()
    os.truncate("mapped", 300 * MIB)
    assert "out of memory" in refusal("compare", source, source, **capped())


@needs_memory_cap
def test_a_regression_never_passes_or_crashes_however_little_memory_there_is():
    stacks = "".join(f"main;_Z9step{i:05}v;leaf{i} 3\n" for i in range(5000))
    Path("base").write_text(stacks + "main;hot 40001\n")
    Path("new").write_text(stacks + "main;hot 90001\n")

    def status(memory, *arguments):
        return subprocess.run([BINARY, *arguments], capture_output=True, **capped(memory * MIB)).returncode

    least = next(memory for memory in range(4, 200) if status(memory, "--version") == 0)
    caps = [least + more for more in (1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 400)]
    assert {status(memory, "compare", "base", "new", "--format", "html") for memory in caps} == {1, 2}


PRINTERS = [
    ("compare", PROFILE, PROFILE),
    ("show", PROFILE),
    ("dump", DATA / "gmon/clones/gmon.out"),
    ("report", DATA / "report/regression.json"),
    ("trend", DATA / "fuzz/csv/step"),
    ("--version",),
]


def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    return os.fdopen(writing, "w")


def full_disk():
    return open("/dev/full", "w")


@pytest.mark.parametrize("sink", [closed_pipe, full_disk])
@pytest.mark.parametrize("arguments", PRINTERS, ids=lambda arguments: arguments[0])
def test_output_that_is_lost_is_an_error(arguments, sink):
    with sink() as output:
        done = subprocess.run([BINARY, *arguments], stdout=output, stderr=subprocess.PIPE, text=True)
        assert (done.returncode, "cannot write standard output" in done.stderr) == (2, True)
        assert subprocess.run([BINARY, *arguments], stdout=output, stderr=output).returncode == 2


def test_closed_standard_output_is_an_error_and_spoils_no_file():
    arguments = ("compare", PROFILE, PROFILE, "--report", "text=report")
    assert "cannot write standard output" in refusal(*arguments, preexec_fn=lambda: os.close(1))
    assert Path("report").read_text() == profgate(*arguments[:3]).stdout


WRITERS = [
    ("compare", PROFILE, PROFILE, "--format", "json", "--output"),
    ("show", PROFILE, "--output"),
    ("record", "--from", PROFILE, "--output"),
    ("trend", DATA / "fuzz/csv/step", "--format", "html", "--output"),
]


def files_here():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("arguments", WRITERS, ids=lambda arguments: arguments[0])
def test_a_file_that_cannot_be_written_leaves_everything_as_it_was(arguments):
    Path("old").write_text("the last report")
    Path("folder").mkdir()
    Path("loop").symlink_to("loop")
    before = files_here()
    for path in ("/dev/full", "folder", "old/within", "loop", "loop/within", "x" * 300):
        assert path[:20] in refusal(*arguments, path)
    for path in ("old", "fresh"):
        assert "File too large" in refusal(*arguments, path, **capped(file_size=50))
    assert files_here() == before


def test_a_full_disk_loses_no_rules_and_stores_no_half_run():
    Path("base").write_text("main;parse 4000\nmain;render 1000\n")
    Path("new").write_text("main;parse 6000\nmain;render 1000\n")
    full = capped(file_size=20)
    before = files_here()
    refusal("init", **full)
    refusal("history", "add", PROFILE, "--store", "store", **full)
    assert files_here() == before
    Path(".profgate.yml").write_text("hot: 90%\n")
    before = files_here()
    assert "File too large" in refusal("accept", "base", "new", "--reason", "needed", **full)
    assert files_here() == before


@pytest.mark.parametrize(
    "arguments",
    [
        ("compare", PROFILE, "loop"),
        ("compare", PROFILE, "folder"),
        ("compare", PROFILE, PROFILE, "--rules", "loop"),
        ("compare", PROFILE, PROFILE, "--diff", "loop"),
        ("compare", "abc", PROFILE, "--store", "loop"),
        ("show", DATA / "gmon/clones/gmon.out", "--exe", "loop"),
        ("history", "add", PROFILE, "--store", "loop"),
        ("trend", "loop"),
    ],
)
def test_a_loop_of_links_is_refused(arguments):
    Path("loop").symlink_to("loop")
    Path("folder").mkdir()
    Path("folder/again").symlink_to(".")
    Path("folder/callgrind.out").symlink_to("../loop")
    assert "symbolic links" in refusal(*arguments, **capped())


def test_rules_behind_a_loop_of_links_are_not_replaced_by_the_defaults():
    Path(".profgate.yml").symlink_to(".profgate.yml")
    assert ".profgate.yml" in refusal("compare", PROFILE, PROFILE)
