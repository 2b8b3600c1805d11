"""Everyday changes that counts alone judge wrongly, under `run` with the default rules."""

from pathlib import Path

import pytest
from changes import failing
from recording import GCOV, build, total, without_profilers
from support import as_json, profgate, refusal, with_reason

pytestmark = pytest.mark.measuring

PROGRAM = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static volatile unsigned sink;
__attribute__((noinline)) unsigned step(unsigned h, unsigned i) {
  h = h * 31 + i;
  return h;
}
__attribute__((noinline)) void label(unsigned i) {
  char text[16];
  sink = snprintf(text, sizeof text, "%u", i);
}
int main(void) {
  unsigned h = 1;
  for (unsigned round = 0; round < 100; round++) {
    for (unsigned i = 0; i < 80000; i++) h = step(h, i);
    for (unsigned i = 0; i < LABELS; i++) label(i);
    /* each round */
  }
  printf("%u\\n", (sink = h) > 0);
}
"""
STEP = "  h = h * 31 + i;\n"


def run(old, new, labels=1):
    for side, source in (("base", PROGRAM), ("new", PROGRAM.replace(old, new))):
        build(side, *GCOV, f"-DLABELS={labels}", source=source)
    return ["run", "--base", "base/app", "--new", "new/app"]


def test_a_sleep_fails_and_is_said_to_be_waiting():
    (finding,) = failing(
        as_json(*run("/* each round */", "if (round == 9) usleep(50000);"), env=without_profilers(), status=1)
    )
    assert (finding["rule"], finding["event"]) == ("elapsed_time", "elapsed_time")
    assert "waits more" in finding["cause"]


def test_more_counted_work_that_is_faster_passes_and_says_why():
    by_hand = "int n = 0;\n  do text[n++] = i % 10; while (i /= 10);\n  sink = n;"
    result = as_json(*run('sink = snprintf(text, sizeof text, "%u", i);', by_hand, labels=20000))
    assert result["verdict"] == "pass"
    assert total(result, "work")["new"] > 1.1 * total(result, "work")["base"]
    assert "is faster" in result["findings"][0]["advice"]


def test_wrapped_lines_are_measured_and_pass():
    result = as_json(*run(STEP, "  h = h\n * 31\n + i;\n"))
    assert result["verdict"] == "pass"
    assert total(result, "work")["new"] > 1.1 * total(result, "work")["base"]
    assert total(result, "instructions")["verdict"] == "pass"


def test_straight_line_code_is_measured_and_fails_with_the_worst_figure_on_top():
    arguments = run(STEP, "  h = h * 31 + i;\n  h = h / (i + 3) + h % (i + 7) + h / (h % 9 + 1);\n")
    report = profgate(*arguments, status=1).stdout
    assert "step" in report and "time +" in report.splitlines()[0]


def test_a_candidate_that_gives_up_is_refused_until_that_is_accepted():
    arguments = run("/* each round */", 'if (round == 30) return puts("bad record") < 0;')
    message = refusal(*arguments)
    assert "printed something else" in message
    Path(".profgate.yml").write_text(with_reason(message[message.index("accept: [") :]))
    result = as_json(*arguments)
    assert result["verdict"] == "pass" and "different output" in result["warnings"][0]


def test_far_less_work_with_the_same_output_passes():
    assert as_json(*run("i < 80000", "i < 800"))["verdict"] == "pass"


def test_memory_that_grows_by_half_and_by_mebibytes_fails():
    hoard = "if (round == 0) sink = ((char *)memset(malloc(9 << 20), 1, 9 << 20))[sink];"
    result = as_json(*run("/* each round */", hoard), status=1)
    assert "peak_memory" in [finding["rule"] for finding in failing(result)]
