"""Each kind of change, made to a real program: harmless ones pass, and regressions name their culprit."""

import shutil
import subprocess
from pathlib import Path

import pytest
from changes import FLAGS, failing, profile, short, write_program
from support import ROOT, as_json

NOINLINE = "__attribute__((noinline))"
FLAGS_LOOP = """  for (int i = 0; i < 30; ++i) {
    if (packet.payload[i] & 8) flags += i;
  }
"""
SECOND_PASS = """  for (int i = 1; i < 36; ++i) {
    if (packet.payload[i] < packet.payload[i - 1]) packet.payload[i] ^= 0x55;
  }
"""
CHECKSUM_STEP = "    sum = (sum << 5) + sum + packet.payload[i] * 31u + (sum >> 11);\n"
FIRST_LAMBDA = "  result += fold(ports, count, [](unsigned a, unsigned b) {\n"
COUNT_FLAGS = (
    "unsigned count_flags(const Packet& packet) {\n  unsigned flags = 0;\n"
    + FLAGS_LOOP
    + "  return flags;\n}\n"
)
WRAPPED_STEP = (
    "    sum = (sum << 5)\n      + sum\n      + packet.payload[i]\n      * 31u\n      + (sum >> 11);\n"
)
EXTRA_LOOP = "  for (int i = 0; i < 25; ++i) flags = flags * 3 + (flags >> 4) + packet.payload[i];\n"
AUDIT = f"""{NOINLINE} static unsigned audit(const net::Packet& packet) {{
  unsigned seen = 1;
  for (int i = 0; i < 33; ++i) seen = seen * 11 + (seen >> 9) + packet.payload[i];
  return seen;
}}

{NOINLINE} void route_batch"""

REFORMAT = [
    (CHECKSUM_STEP, WRAPPED_STEP),
    (
        "    if (packet.payload[i] & 8) flags += i;",
        "    if (packet.payload[i]\n        & 8)\n    {\n      flags\n        += i;\n    }",
    ),
    ("  for (int i = 0; i < 21; ++i) value", "  for (int i = 0;\n       i < 21;\n       ++i)\n    value"),
    ("namespace net {\n", "// Routing.\n// See the design notes.\nnamespace net {\n"),
]
EXTRACT = [
    (SECOND_PASS, "  whiten(packet);\n"),
    (
        "packet.cpp",
        "void scramble(",
        f"{NOINLINE} static void whiten(Packet& packet) {{\n{SECOND_PASS}}}\n\nvoid scramble(",
    ),
]
SLOWER_FLAGS = [("  return flags;", EXTRA_LOOP + "  return flags;")]
NEW_HOT = [
    (f"{NOINLINE} void route_batch", AUDIT),
    ("    ports[i] = table", "    sink = audit(packet);\n    ports[i] = table"),
]
FASTER_SCRAMBLE = [(SECOND_PASS, ""), ("i < 40", "i < 31")]
WEAK_HASH = [("  return address * 2654435761u >> 12;", "  return address % 97 * 41;")]

HARMLESS = {
    "another folder": [],
    "reformatted": REFORMAT,
    "renamed": [("checksum", "compute_digest"), ("count_flags", "tally_bits")],
    "everything renamed": [
        *[(name, f"x_{name}_2") for name in ("checksum", "count_flags", "scramble", "settle", "find_slot")],
        *[(name, f"y_{name}") for name in ("lookup", "same_key", "hash_address", "shape_traffic", "Table")],
    ],
    "namespace": [("namespace net", "namespace wire"), ("net::", "wire::")],
    "signature": [
        ("count_flags(const Packet& packet)", "count_flags(Packet& packet)"),
        ("unsigned seed)", "long seed)"),
    ],
    "moved to another file": [
        ("packet.cpp", COUNT_FLAGS, ""),
        ("flags.cpp", None, f'#include "router.h"\nnamespace net {{\n{COUNT_FLAGS}}}\n'),
    ],
    "lambdas renumbered": [
        (
            FIRST_LAMBDA,
            "  result += fold(ports, 2, [](unsigned a, unsigned b) { return a + b; });\n" + FIRST_LAMBDA,
        )
    ],
    "loop extracted": EXTRACT,
    "loop body extracted": [
        (CHECKSUM_STEP, "    sum = step(sum, packet.payload[i]);\n"),
        (
            "packet.cpp",
            "unsigned checksum(",
            "static unsigned step(unsigned sum, unsigned byte) {\n"
            "  return (sum << 5) + sum + byte * 31u + (sum >> 11);\n}\n\nunsigned checksum(",
        ),
    ],
    "extracted, renamed and reformatted": [*REFORMAT, *EXTRACT, ("scramble", "shuffle")],
    "tail call": [
        (FLAGS_LOOP + "  return flags;\n", "  return add_flags(packet, flags);\n"),
        (
            "packet.cpp",
            "unsigned count_flags(",
            f"{NOINLINE} unsigned add_flags(const Packet& packet, unsigned flags) {{\n"
            f"{FLAGS_LOOP}  return flags;\n}}\n\nunsigned count_flags(",
        ),
    ],
    "inlined by the compiler": [
        (f"{NOINLINE} static unsigned settle", "__attribute__((always_inline)) inline static unsigned settle")
    ],
    "inlined by hand": [
        (
            "    sink = net::count_flags(packet);\n",
            "    unsigned flags = 0;\n"
            + FLAGS_LOOP.replace("int i", "int j")
            .replace("i < 30; ++i", "j < 30; ++j")
            .replace("[i]", "[j]")
            .replace("+= i", "+= j")
            + "    sink = flags;\n",
        ),
    ],
    "same work in smaller calls": [
        (
            "  sink = net::shape_traffic(ports, 500);",
            "  for (int at = 0; at < 500; at += 100) sink = net::shape_traffic(ports + at, 100);",
        )
    ],
    "replaced by something cheaper": [
        (
            "packet.cpp",
            "unsigned checksum(",
            f"{NOINLINE} static unsigned mix_words(const Packet& packet, unsigned sum) {{\n"
            "  for (int i = 0; i < 48; i += 3) sum = sum * 33 + (sum >> 9) + packet.payload[i];\n"
            "  return sum;\n}\n\nunsigned checksum(",
        ),
        ("  for (int i = 0; i < 48; ++i) {\n" + CHECKSUM_STEP + "  }\n", "  sum = mix_words(packet, sum);\n"),
    ],
    "faster": FASTER_SCRAMBLE,
}

REGRESSIONS = {
    "extra loop": ("router", SLOWER_FLAGS, {"count_flags"}),
    "longer loop": ("router", [("i < 21", "i < 42")], {"settle"}),
    "renamed and slower": ("router", [*SLOWER_FLAGS, ("count_flags", "tally_bits")], {"tally_bits"}),
    "reformatted and slower": ("router", [*REFORMAT, *SLOWER_FLAGS], {"count_flags"}),
    "extracted and slower": (
        "router",
        [*EXTRACT, ("  whiten(packet);\n", "  whiten(packet);\n  whiten(packet);\n")],
        {"whiten", "scramble"},
    ),
    "new hot function": ("router", NEW_HOT, {"audit"}),
    "more calls": (
        "router",
        [
            (
                "    sink = net::checksum(packet);",
                "    for (int n = 0; n < 2; ++n) sink = net::checksum(packet);",
            )
        ],
        {"route_batch"},
    ),
    "a second call": (
        "router",
        [
            (
                "    sink = net::checksum(packet);",
                "    sink = net::checksum(packet);\n    sink = net::checksum(packet);",
            )
        ],
        {"route_batch"},
    ),
    "behind an improvement": ("router", [*SLOWER_FLAGS, *FASTER_SCRAMBLE], {"count_flags"}),
    "new function behind an improvement": ("router", [*NEW_HOT, *FASTER_SCRAMBLE], {"audit"}),
    "weak hash": ("router", WEAK_HASH, {"find_slot"}),
    "weak hash in a library container": ("catalog", [("sku * 2654435761u", "sku % 16")], {"count_in_stock"}),
    "container by value": (
        "catalog",
        [("basket_total(const Basket& basket", "basket_total(Basket basket")],
        {"check_out"},
    ),
    "quadratic loop": (
        "catalog",
        [
            (
                "  Prices sorted = items;\n  std::sort(sorted.begin(), sorted.end());\n"
                "  return static_cast<int>(std::unique(sorted.begin(), sorted.end()) - sorted.begin());",
                "  Prices seen;\n  for (const int item : items) {\n"
                "    if (std::find(seen.begin(), seen.end(), item) == seen.end()) seen.push_back(item);\n"
                "  }\n  return static_cast<int>(seen.size());",
            )
        ],
        {"distinct_items"},
    ),
}


@pytest.fixture(scope="session")
def baseline(tmp_path_factory):
    made = {}

    def get(program, mode):
        if (program, mode) not in made:
            made[program, mode] = profile(
                write_program(program, tmp_path_factory.mktemp("base") / program), mode
            )
        return made[program, mode]

    return get


@pytest.fixture
def sides(baseline, tmp_path):
    def build(program, edits, mode):
        if mode == "count":  # Only its recordings also hold time, of which one brief run says nothing.
            Path(".profgate.yml").write_text("version: 1\ntotal_time: none\nelapsed_time: none\n")
        return baseline(program, mode), profile(write_program(program, tmp_path / program, edits), mode)

    return build


# These run more source lines, which gcov cannot tell from added code.
MORE_LINES = {"reformatted", "loop body extracted", "extracted, renamed and reformatted"}
# The function that each makes cheaper, so that undoing it is a regression.
GAINS = {"faster": "scramble", "replaced by something cheaper": "checksum"}


def diff_of(base, new):
    diff = subprocess.run(["diff", "-up", "-x", "out", base.parent, new.parent], capture_output=True).stdout
    Path("change.diff").write_bytes(diff)
    return "change.diff"


@pytest.mark.parametrize("mode", FLAGS)
@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_change_does_not_fail_and_undoing_it_fails_only_if_it_was_a_gain(sides, change, mode):
    base, new = sides("router", HARMLESS[change], mode)
    counts_lines = mode.startswith("gcov")
    result = as_json("compare", base, new)
    assert result["verdict"] == ("inconclusive" if counts_lines and change in MORE_LINES else "pass")

    gain = GAINS.get(change)
    if change == "loop body extracted" and not counts_lines:
        # A compiler may make fewer instructions of it, and GCC does.
        total = result["workloads"][0]["totals"][0]
        gain = "checksum" if total["base"] > 1.02 * total["new"] else None
    undone = as_json("compare", new, base, status=1 if gain else 0)
    if gain:
        assert short(undone["findings"][0]["function"]) == gain
    else:
        assert undone["verdict"] == "pass"


@pytest.mark.parametrize("mode", ["gcov-O0", "gcov-O2"])
def test_a_diff_that_only_wraps_lines_shows_more_lines_to_be_harmless(sides, mode):
    base, new = sides("router", [REFORMAT[0], *REFORMAT[2:]], mode)
    result = as_json("compare", base, new, "--diff", diff_of(base, new))
    assert result["verdict"] == "pass" and "only reformats" in result["findings"][0]["advice"]


@pytest.mark.parametrize("mode", FLAGS)
@pytest.mark.parametrize("change", REGRESSIONS)
def test_a_regression_gives_one_finding_with_its_culprit(sides, change, mode):
    program, edits, culprits = REGRESSIONS[change]
    base, new = sides(program, edits, mode)
    blamed = [short(f["function"]) for f in failing(as_json("compare", base, new, status=1)) if f["function"]]
    assert len(blamed) == 1 and blamed[0] in culprits, blamed


@pytest.mark.parametrize("mode", FLAGS)
def test_the_guilty_line_is_named_though_lines_have_shifted(sides, mode):
    base, new = sides("router", [REFORMAT[-1], *SLOWER_FLAGS], mode)
    finding = failing(as_json("compare", base, new, status=1))[0]
    assert finding["file"].endswith("packet.cpp")
    assert (new.parent / "packet.cpp").read_text().splitlines(True)[finding["line"] - 1] == EXTRA_LOOP


@pytest.mark.parametrize("mode", FLAGS)
def test_a_diff_points_at_the_hash_and_not_at_other_edits(sides, mode):
    base, new = sides("router", [*WEAK_HASH, ("flags += i;", "flags += i + 1;")], mode)
    finding = failing(as_json("compare", base, new, "--diff", diff_of(base, new), status=1))[0]
    assert short(finding["suspect"]["function"]) == "hash_address"
    assert finding["suspect"]["line"] == 7
    assert "same_key" in finding["cause"]


def test_many_small_slowdowns_break_the_total(tmp_path):
    def build(name, rounds):
        (tmp_path / name).mkdir()
        steps = [f"void step{i}() {{ for (int i = 0; i < {rounds + i}; ++i) sink = i; }}" for i in range(40)]
        calls = "".join(f"step{i}();" for i in range(40))
        (tmp_path / name / "main.cpp").write_text(
            "\n".join(["volatile int sink;", *steps, f"int main() {{ {calls} }}"])
        )
        return profile(tmp_path / name, "gcov-O0")

    (finding,) = failing(as_json("compare", build("base", 1000), build("new", 1040), status=1))
    assert finding["function"] is None and finding["rule"] == "total"
    assert "spread over 40 functions" in finding["cause"]


def test_a_function_that_starts_with_inlined_library_code_is_still_the_users(tmp_path):
    example = ROOT / "examples" / "wordindex"
    for side in ("base", "new"):
        shutil.copytree(example / "src", tmp_path / side)
        main = tmp_path / side / "main.cpp"
        main.write_text(main.read_text().replace("document <= 100", "document <= 3"))
    subprocess.run(["patch", "-sp2", "-d", "new", "-i", example / "regression.patch"], check=True)
    sides = [profile(tmp_path / side, "callgrind") for side in ("base", "new")]
    finding = failing(as_json("compare", *sides, status=1))[0]
    assert short(finding["function"]) == "find_slot" and finding["file"].endswith("index.cpp")
