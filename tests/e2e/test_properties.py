"""What must hold for any profile, tried on seeded random programs and on real profiler output."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from support import DATA, as_json, profgate

SEEDS = range(6)


@dataclass(frozen=True)
class Function:
    name: str
    caller: int | None
    calls: int
    cost: int


def random_program(dice, size=25):
    """A call tree whose costs have a long tail."""
    program = [Function("main", None, 1, 500)]
    for index in range(1, size):
        cost = int(400 * dice.paretovariate(0.9))
        program.append(
            Function(f"step_{index}", dice.randrange(index), dice.randint(1, 90), min(cost, 50_000))
        )
    return program


def with_hottest_scaled(program, factor):
    hottest = max(program, key=lambda function: function.cost)
    return [replace(f, cost=int(f.cost * factor)) if f is hottest else f for f in program]


def callgrind_rows(program):
    totals = [function.cost for function in program]
    for index in range(len(program) - 1, 0, -1):
        totals[program[index].caller] += totals[index]
    rows = [f"fl=app.c\nfn={f.name}\n{10 * index + 1} {f.cost}\n" for index, f in enumerate(program)]
    for index, f in list(enumerate(program))[1:]:
        rows[f.caller] += (
            f"cfn={f.name}\ncalls={f.calls} {10 * index + 1}\n{10 * f.caller + 2} {totals[index]}\n"
        )
    return "# callgrind format\nevents: Ir\n", rows, f"totals: {totals[0]}\n"


def lcov_rows(program):
    rows = [
        f"SF:part{index}.c\nFN:1,{f.name}\nFNDA:{f.calls},{f.name}\nDA:1,{f.calls}\nDA:2,{f.cost}\nend_of_record\n"
        for index, f in enumerate(program)
    ]
    return "TN:\n", rows, ""


def folded_rows(program):
    stacks = []
    for function in program:
        stacks.append(
            function.name if function.caller is None else f"{stacks[function.caller]};{function.name}"
        )
    return "", [f"{stack} {f.cost}\n" for stack, f in zip(stacks, program, strict=True)], ""


FORMATS = {"callgrind": callgrind_rows, "lcov": lcov_rows, "folded": folded_rows}


def write(name, rows_of, program, shuffle=None):
    head, rows, tail = rows_of(program)
    if shuffle:
        shuffle(rows)
    Path(name).write_text(head + "".join(rows) + tail)
    return name


def outcome(base, new):
    """The verdict, and the functions that fail."""
    result = as_json("compare", base, new, status=(0, 1))
    return result["verdict"], {f["function"] for f in result["findings"] if f["status"] == "fail"} - {None}


def snapshot(profile):
    name = f"{abs(hash(profile))}.snapshot"
    profgate("record", "--from", profile, "--output", name)
    return name


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rows_of", FORMATS.values(), ids=FORMATS)
def test_order_names_and_snapshots_change_no_verdict(rows_of, seed):
    dice = random.Random(seed)
    before = random_program(dice)
    factor = (1, 3, 0.7)[seed % 3]
    after = with_hottest_scaled(before, factor)
    base, new = write("base", rows_of, before), write("new", rows_of, after)
    verdict, guilty = expected = outcome(base, new)
    assert (verdict == "fail") == (factor > 1)
    assert guilty == ({max(before, key=lambda f: f.cost).name} if factor > 1 else set())

    shuffled = write("a", rows_of, before, dice.shuffle), write("b", rows_of, after, dice.shuffle)
    assert outcome(*shuffled) == expected
    assert outcome(snapshot(base), snapshot(new)) == expected
    assert outcome(snapshot(base), new) == expected

    names = {f.name: f"other_{dice.getrandbits(32):x}" for f in before[1:]}

    def renamed(program, among):
        return [replace(f, name=names[f.name]) if f.name in among else f for f in program]

    everywhere = write("a", rows_of, renamed(before, names)), write("b", rows_of, renamed(after, names))
    assert outcome(*everywhere) == (verdict, {names[name] for name in guilty})
    few = {*dice.sample(sorted(names), 3), max(before[1:], key=lambda f: f.cost).name}
    assert outcome(base, write("b", rows_of, renamed(after, few)))[0] == verdict


EXACT = [
    "gcov/gcc-12/native",
    "gcov/gcc-12/json",
    "gcov/gcc-12/text",
    "gcov/gcc-12/lcov.info",
    "callgrind/threads",
]
SAMPLED = [
    "gmon/cxx-clang",
    "gmon/three-runs",
    "gprof-text/default.txt",
    "stacks/call-chains.txt",
    "stacks/cpu.pb.gz",
    "stacks/work.folded",
    "vbcc/three-word-be32.mon",
    "vbcc/vprof-0.2.txt",
]


@pytest.mark.parametrize("name", EXACT + SAMPLED)
def test_a_real_profile_never_fails_against_itself_or_its_snapshot(name):
    verdict, guilty = outcome(DATA / name, DATA / name)
    assert verdict in (("pass",) if name in EXACT else ("pass", "inconclusive"))
    assert not guilty
    assert outcome(snapshot(DATA / name), DATA / name) == (verdict, guilty)


@pytest.mark.parametrize("rows_of", FORMATS.values(), ids=FORMATS)
def test_the_number_of_threads_changes_no_byte(rows_of):
    dice = random.Random(1)
    for workload in ("parse", "render", "save"):
        program = random_program(dice, 150)
        for side, factor in (("base", 1), ("new", 3)):
            Path(side, workload).mkdir(parents=True)
            for run in range(4):
                noisy = [
                    replace(f, cost=f.cost + dice.randrange(9)) for f in with_hottest_scaled(program, factor)
                ]
                write(f"{side}/{workload}/run{run}", rows_of, noisy, dice.shuffle)

    def outputs(threads):
        env = {"PROFGATE_THREADS": threads}
        done = profgate("compare", "base", "new", "--each", "--report", "json=result.json", status=1, env=env)
        shown = profgate("show", "new/parse", "--format", "json", env=env)
        return done.stdout, done.stderr, Path("result.json").read_bytes(), shown.stdout

    assert outputs("1") == outputs("2") == outputs("8")


def test_round_sample_counts_are_taken_at_face_value():
    Path("base").write_text("main;parse 4000\nmain;render 1000\n")
    Path("new").write_text("main;parse 6000\nmain;render 1000\n")
    assert outcome("base", "new") == ("fail", {"parse"})
