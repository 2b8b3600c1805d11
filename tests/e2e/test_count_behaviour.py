"""Programs behave under the counter as they do natively, and keep their counts however they end."""

import subprocess
from pathlib import Path

import pytest
from counting import by_name, count
from recording import script
from support import BINARY, DATA, as_json, refusal

pytestmark = pytest.mark.measuring

BEHAVIOURS = [
    "threads",
    "threads_left_running",
    "cancelled_thread",
    "main_thread_ends_first",
    "children",
    "exec_from_thread",
    "killed_children",
    "closed_descriptors",
    "interrupted_calls",
    "faults",
    "stack_overflow",
    "exceptions",
    "backtraces",
    "switched_stacks",
    "libraries",
    "rewritten_code",
    "sees_itself",
]
LINKS = {"pie": ["-pie"], "fixed": ["-no-pie", "-Wl,-z,now"], "static": ["-static"]}


@pytest.fixture(scope="module")
def apps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("behaviours")

    def compile_(*words, **keywords):
        subprocess.run(["g++", *words], cwd=folder, check=True, capture_output=True, **keywords)

    compile_("-O2", "-g", "-fPIE", "-c", DATA / "counter/behaviours.cpp")
    for name, flags in LINKS.items():
        compile_("behaviours.o", "-pthread", *flags, "-o", name)
    for n in (0, 1):
        compile_("-shared", "-xc", "-", "-o", f"pie.{n}.so", input=b"int answer(void) { return %d; }" % n)
    return folder


def check_probes(shown):
    probe, probes = by_name(shown)["probe"], by_name(shown).get("probes")
    # Its only instruction is a return, which some systems' compilers put an endbr64 before.
    assert probe["calls"] == 1000 and probe["self"]["instructions"] in (1000, 2000)
    if probes:
        index = shown["functions"].index(probes)
        called = sum(e["total"]["instructions"] for e in shown["edges"] if e["caller"] == index)
        assert probes["total"]["instructions"] == probes["self"]["instructions"] + called


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_a_dynamic_program(apps, behaviour):
    check_probes(count(apps / "pie", behaviour))


@pytest.mark.parametrize("link", ["fixed", "static"])
@pytest.mark.parametrize("behaviour", ["threads", "children", "faults", "exceptions", "rewritten_code"])
def test_a_program_at_a_fixed_address(apps, link, behaviour):
    check_probes(count(apps / link, behaviour))


@pytest.mark.skipif("avx512f" not in Path("/proc/cpuinfo").read_text(), reason="needs AVX-512")
def test_instructions_that_valgrind_lacks(apps):
    check_probes(count(apps / "pie", "wide_vectors"))


def test_spinning_is_not_work(apps):
    def spinner_cost():
        return max(
            f["self"]["instructions"]
            for f in count(apps / "pie", "threads")["functions"]
            if "threads" in f["name"]
        )

    assert spinner_cost() == spinner_cost() < 1000


@pytest.mark.slow
def test_a_daemon_that_is_left_behind_keeps_its_counts(apps):
    left = script(
        "leaves",
        f"setsid sh -c '{apps}/pie hundred; touch ready; exec sleep 1' >/dev/null 2>&1 &\n"
        "until test -e ready; do sleep 0.05; done; rm ready",
    )
    assert by_name(count(left))["probe"]["calls"] == 100


@pytest.mark.parametrize("behaviour", ["threads", "children", "interrupted_calls"])
def test_on_a_system_with_no_listener_to_spare(apps, behaviour):
    record = [BINARY, "record", "--tool", "count", "--runs", "1", "-o", "app.snapshot"]
    subprocess.run([apps / "pie", "listens", *record, "--", apps / "pie", behaviour], check=True)
    check_probes(as_json("show", "app.snapshot"))


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [("uses_gs", "it uses the gs register"), ("listens", "a seccomp filter of its own")],
)
def test_what_is_unsupported_is_named(apps, behaviour, cause):
    message = refusal("record", "--tool", "count", "-o", "app.snapshot", "--", apps / "pie", behaviour)
    assert cause in message and "--tool callgrind" in message
