"""The counter against the processor itself, which runs the same program one instruction at a time.

ORACLE_SEEDS sets how many random programs to try.
"""

import os
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from counting import by_name, count, whole
from random_assembly import random_program
from recording import build, script
from support import DATA

SEEDS = range(int(os.environ.get("ORACLE_SEEDS", "6")))

SORTS = """\
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
static jmp_buf back;
static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
__attribute__((noinline)) static int descend(int n) {
  if (n == 0) longjmp(back, 1);
  return descend(n - 1) * 3 % n;
}
__attribute__((noinline)) static int choose(int n) {
  switch (n % 7) { case 0: return n * n; case 1: return n / 3; case 2: return n << 2; case 3: return 9;
                   case 4: return -n; case 5: return n ^ 85; default: return 7; }
}
int main(int count, char **words) {
  int numbers[20];
  for (int i = 0; i < 20; i++) numbers[i] = choose(i * 37 + count);
  qsort(numbers, 20, sizeof *numbers, order);
  if (!setjmp(back)) descend(count + 5);
  return strlen(*words) == 0;
}
"""


@pytest.fixture(scope="module")
def stepper(tmp_path_factory):
    return build(tmp_path_factory.mktemp("step"), source=(DATA / "counter/step.c").read_text())


def output_of(*command, **keywords):
    return subprocess.run(command, check=True, capture_output=True, **keywords).stdout


def symbols_of(app):
    rows = (line.split() for line in output_of("nm", "--defined-only", app, text=True).splitlines())
    return {name: int(address, 16) for address, _, name in rows}


def single_steps(stepper, app):
    """The address in the file, and the stack pointer, of each instruction that runs."""
    output_of(stepper, "trace", app, env={"LD_BIND_NOW": "1"})
    entry = symbols_of(app)["_start"]
    return [
        (entry + distance, stack) for distance, stack in struct.iter_unpack("qQ", Path("trace").read_bytes())
    ]


def places_of(app, addresses):
    """Each address's function and line."""
    words = output_of("addr2line", "-fe", app, input="\n".join(map(hex, addresses)), text=True).splitlines()
    lines = (place.split()[0].rpartition(":")[2] for place in words[1::2])
    return dict(zip(addresses, zip(words[::2], lines, strict=True), strict=True))


def costs_by_line(shown):
    return {(shown["functions"][n["function"]]["name"], str(n["line"])): n["cost"] for n in shown["lines"]}


def assemble(seed):
    Path("app.s").write_text(random_program(seed))
    output_of("gcc", "-g", "-nostdlib", "-static-pie" if seed % 2 else "-static", "app.s", "-o", "app")
    return Path("app").resolve()


def calls_in(steps, places, starts):
    """How often each function called or jumped to each other, and the instructions until that call ended."""
    calls, costs, open_calls = Counter(), Counter(), []
    for time, (address, stack) in enumerate(steps):
        # Callers come first in the file, so every return or escape jumps backward.
        while open_calls and open_calls[-1][0] < stack and address < steps[time - 1][0]:
            _, pair, began = open_calls.pop()
            costs[pair] += time - began
        if address in starts:
            pair = (places[steps[time - 1][0]][0], places[address][0])
            calls[pair] += 1
            open_calls.append((stack, pair, time))
    return {pair: (calls[pair], costs[pair]) for pair in calls}


def count_and_compare_output(app, *arguments):
    """`record` runs it natively first, so the file then holds the output of both runs."""
    shown = count(script("both", f'exec {app} "$@" >>output'), *arguments, options=["--only", app])
    output = Path("output").read_bytes()
    assert output and output[: len(output) // 2] * 2 == output
    return shown


@pytest.mark.parametrize("seed", SEEDS)
def test_every_instruction_and_call_of_a_random_program(stepper, seed):
    app = assemble(seed)
    steps = single_steps(stepper, app)
    places = places_of(app, list({address for address, _ in steps}))
    shown = count_and_compare_output(app)
    assert whole(shown) == len(steps)
    assert costs_by_line(shown) == Counter(places[address] for address, _ in steps)
    names = [function["name"] for function in shown["functions"]]
    edges = {
        (names[e["caller"]], names[e["callee"]]): (e["calls"], e["total"]["instructions"])
        for e in shown["edges"]
    }
    starts = {address for name, address in symbols_of(app).items() if name.startswith("f")}
    assert edges == calls_in(steps, places, starts)


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_signals_at_any_moment_change_no_count(seed):
    def own_lines(shown):
        return {place: cost for place, cost in costs_by_line(shown).items() if place[0].startswith("f")}

    app = assemble(seed)
    quiet, stormy = count_and_compare_output(app, "long"), count(app, "long", "interrupted")
    assert by_name(stormy)["handler"]["self"]["instructions"] > 0
    assert own_lines(stormy) == own_lines(quiet)
    count_and_compare_output(app, "long", "interrupted")


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-fno-plt"], ["-O2", "-static"]])
def test_the_lines_of_a_compiled_program(stepper, flags):
    app = build("build", *flags, "-fno-inline", source=SORTS)
    addresses = [address for address, _ in single_steps(stepper, app)]
    places = places_of(app, [address for address in set(addresses) if 0 < address < 1 << 24])
    own = {"main", "order", "descend", "choose"}
    stepped = Counter(places[address] for address in addresses if places.get(address, "?")[0] in own)
    shown = count(app)
    # A PLT stub's one instruction counts towards the line that calls through it.
    names = [function["name"] for function in shown["functions"]]
    through_stubs = Counter()
    for edge in shown["edges"]:
        callee = names[edge["callee"]]
        if callee not in own and "-fno-plt" not in flags and ("-static" not in flags or callee == "strlen"):
            through_stubs[names[edge["caller"]]] += edge["calls"]
    for name in own:
        expected = sum(times for (function, _), times in stepped.items() if function == name)
        assert by_name(shown)[name]["self"]["instructions"] == expected + through_stubs[name] > 0
