"""`profgate show`, on profiles small enough to work out by hand."""

import subprocess
from pathlib import Path

import pytest
from support import as_json, profgate, refusal

STACKS = "main;parse;_ZN5Lexer4nextEv 600\nmain;parse 50\nmain;emit 295\nmain;emit;emit.cold 50\nmain;log 5\n"

STACKS_AS_TEXT = """\
stacks: samples 1,000 in 5 functions; 2 make up 90% (folded, sampled)

Functions
  self  share  so far  with callees  function
   600  60.0%   60.0%           600  Lexer::next()
   345  34.5%   94.5%           345  emit
  3 more functions left out; --top N lists more

Call graph
  function                          with callees
  Lexer::next()  called by  parse            600
  emit           called by  main             345
                            itself

Working set
  share  functions
    50%          1
    90%          2
    99%          3
  99.9%          4
"""

GPROF = """Flat profile:

Each sample counts as 0.01 seconds.
  %   cumulative   self              self     total
 time   seconds   seconds    calls  ms/call  ms/call  name
 75.00      {0:.2f}     {0:.2f}     {1}     0.30     0.30  hash
 25.00      {2:.2f}     0.10                             main
"""

CALLGRIND = """# callgrind format
events: Ir D1mr
fl=a.c
fn=main
3 10 9
cfn=even
calls=1 10
4 90 1
fn=even
10 50 1
cfn=odd
calls=4 20
11 70 0
fn=odd
20 40 0
cfn=even
calls=3 10
21 30 0
"""


def written(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def by_name(profile):
    return {function["name"]: function for function in profile["functions"]}


def test_text():
    assert profgate("show", written("stacks", STACKS), "--top", 2).stdout == STACKS_AS_TEXT


def test_clones_are_folded_unless_raw():
    stacks = written("stacks", STACKS)
    assert by_name(as_json("show", stacks))["emit"]["self"] == {"samples": 345}
    raw = by_name(as_json("show", stacks, "--raw"))
    assert (raw["emit"]["self"], raw["emit.cold"]["self"]) == ({"samples": 295}, {"samples": 50})
    assert raw["Lexer::next()"]["symbol"] == "_ZN5Lexer4nextEv"


def test_runs_are_averaged_unless_raw():
    written("runs/1.txt", GPROF.format(0.3, 1000, 0.4))
    written("runs/2.txt", GPROF.format(0.5, 1001, 0.6))
    mean, raw = (by_name(as_json("show", "runs", *options)) for options in ([], ["--raw"]))
    assert (mean["hash"]["calls"], mean["hash"]["self"]["time"]) == (1000.5, pytest.approx(0.4))
    assert (raw["hash"]["calls"], raw["hash"]["self"]["time"]) == (2001, pytest.approx(0.8))
    assert isinstance(raw["hash"]["calls"], int)
    assert (raw["main"]["calls"], raw["main"]["file"]) == (None, None)
    assert "mean of 2 runs" in profgate("show", "runs").stdout


def test_working_set():
    sizes = as_json("show", written("stacks", STACKS))["working_set"]
    assert [(size["share"], size["functions"]) for size in sizes] == [
        (0.5, 1),
        (0.9, 2),
        (0.99, 3),
        (0.999, 4),
    ]


def test_call_graph_cycles_and_lines():
    profile = as_json("show", written("callgrind.out", CALLGRIND))
    assert list(by_name(profile)) == ["even", "odd", "main"]
    assert sorted((e["caller"], e["callee"], e["calls"]) for e in profile["edges"]) == [
        (0, 1, 4),
        (1, 0, 3),
        (2, 0, 1),
    ]
    assert profile["cycles"] == [[0, 1]]
    assert profile["lines"][0] == {"function": 0, "file": "a.c", "line": 10, "cost": 50}
    assert "2 functions call each other: even, odd" in profgate("show", "callgrind.out").stdout


def test_top_leaves_no_index_dangling():
    profile = as_json("show", written("callgrind.out", CALLGRIND), "--top", 1)
    assert (len(profile["functions"]), profile["edges"], profile["cycles"]) == (1, [], [[0, None]])


def test_event_ranks_the_functions():
    written("callgrind.out", CALLGRIND)
    assert as_json("show", "callgrind.out", "--event", "D1mr")["functions"][0]["name"] == "main"
    assert "choose from Ir, D1mr" in refusal("show", "callgrind.out", "--event", "cycles")


def test_the_exact_profile_comes_first_unless_another_has_the_event():
    written("both/a.txt", GPROF.format(0.3, 1000, 0.4))
    written("both/callgrind.out", CALLGRIND)
    for options, tools in [([], ["callgrind", "gprof"]), (["--event", "time"], ["gprof", "callgrind"])]:
        profile = as_json("show", "both", *options)
        assert [one["tool"] for one in [profile, *profile["other_profiles"]]] == tools


def test_folded():
    folded = profgate("show", written("stacks", STACKS), "--raw", "--format", "folded").stdout
    assert folded.splitlines() == sorted(STACKS.replace("_ZN5Lexer4nextEv", "Lexer::next()").splitlines())
    assert "no stacks" in refusal("show", written("callgrind.out", CALLGRIND), "--format", "folded")


def test_names_stay_text():
    written("stacks", "::error::x;a|b<img src=x>@octocat ##[group]\x1b[2J 5\n")
    for name in ("text", "markdown", "folded", "json"):
        report = profgate("show", "stacks", "--format", name).stdout
        assert "##[" not in report and "\x1b" not in report
        assert not any(line.lstrip().startswith("::") for line in report.splitlines())
    markdown = profgate("show", "stacks", "--format", "markdown").stdout
    html = subprocess.check_output(["cmark-gfm", "--unsafe", "-e", "table"], input=markdown, text=True)
    assert '<td align="left"><code>a|b&lt;img src=x&gt;@octocat' in html and "<img" not in html


def test_a_bad_byte_order_is_refused():
    assert "'big' or 'little'" in refusal("show", written("stacks", STACKS), "--byte-order", "middle")
