"""`profgate report`, and what each format promises its consumers.

UPDATE_GOLDEN=1 rewrites the files in tests/data/report; read the diff before committing it.
"""

import json
import os
import pty
import random
import re
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from saved_results import (
    FORMATS,
    SOURCE_URL,
    breakdown,
    finding,
    frame,
    regression,
    remark,
    render,
    result,
    row,
    save,
    total,
    workload,
)
from support import BINARY, DATA, as_json, profgate, refusal


def passing():
    time = total(event="cpu_time", unit="seconds", kind="sampled", base=0.75, new=0.76, limit="+5%")
    time |= {"interval": {"low": -0.01, "high": 0.03}, "base_runs": 5, "new_runs": 6}
    counts = total(new=10_020_000, note="counts cannot see a slower instruction or a cache miss")
    return result(workloads=[workload(name="png", totals=[counts, time]), workload(name="index")])


def inconclusive(**fields):
    doubt = finding(
        status="inconclusive", function="transform", event="time", unit="seconds", base=0.41, new=0.82
    )
    doubt |= {"interval": {"low": -0.02, "high": 0.84}, "advice": "record 3 more runs of each side"}
    time = total(event="time", unit="seconds", kind="sampled", base=3, new=3.41, verdict="inconclusive")
    return (
        result("inconclusive", findings=[doubt], workloads=[workload(verdict="inconclusive", totals=[time])])
        | fields
    )


GOLDEN = [(regression, name) for name in FORMATS if name != "html"]
GOLDEN += [(make, name) for make in (passing, inconclusive) for name in ("text", "markdown")]


@pytest.mark.parametrize(("make", "name"), GOLDEN)
def test_golden(make, name):
    version = profgate("--version").stdout.split()[1]
    report = render(make(), name)[0].replace(f'"{version}"', '"VERSION"')
    golden = DATA / "report" / f"{make.__name__}.{name}"
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(report)
    assert report == golden.read_text()


def test_long_names_are_shortened_in_sentences_too():
    name = "std::_Rb_tree<int, std::pair<int const, int>, std::_Select1st<std::pair<int const, int> > >::find"
    path = "src/" * 20 + "a.cpp"
    (text,) = render(
        result("fail", findings=[finding(function="f", cause=f"calls `{name}` in `{path}`")]), "text"
    )
    assert "calls std::_Rb_tree::find in" in text and path in text


def test_a_note_that_workloads_share_is_given_once():
    alike = [workload(name=name, totals=[total(note="counts are blind")]) for name in "abc"]
    (text,) = render(result(workloads=alike), "text")
    assert re.findall(".*blind", text) == ["  3 workloads: work: counts are blind"]


def test_warnings_go_to_standard_error():
    done = profgate("report", save(regression()), status=1)
    assert "shared libraries" in done.stderr and "shared libraries" not in done.stdout


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, coloured):
    screen, terminal = pty.openpty()
    env = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([BINARY, "report", save(passing())], stdout=terminal, env=env, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as file:
        assert file.read(100).startswith(b"\x1b[1;32mPASS\x1b[0m" if coloured else b"PASS  ")


def test_every_double_survives_saving():
    chance = random.Random(1)
    numbers = [struct.unpack("d", struct.pack("Q", chance.getrandbits(62)))[0] for _ in range(1000)]
    numbers += [chance.random() * 10 ** chance.randint(-9, 20) for _ in range(2000)] + [2.0**63, 2.0**64, 0.1]
    document = result(workloads=[workload(breakdowns=[breakdown([row("f", n, -n) for n in numbers])])])
    assert as_json("report", save(document)) == document


def test_only_json_and_html_look_past_the_summary():
    rows = [row(f"f{i}", 1e6, 2e6 - i) for i in range(40)]
    short = [name for name in FORMATS if name not in ("json", "html")]
    full = breakdown(rows, [frame(None, "main", 1, 2)])
    summary = full | {"functions": rows[:20], "flame": []}
    assert render(result(workloads=[workload(breakdowns=[full])]), *short) == render(
        result(workloads=[workload(breakdowns=[summary])]), *short
    )


@pytest.mark.parametrize(
    "document",
    [
        regression(),
        passing(),
        inconclusive(),
        inconclusive(fails_build=True),
        inconclusive(fails_build=True, findings=[]),
        result("fail", findings=[remark(rule="unused")]),
    ],
)
def test_failures_appear_exactly_when_the_build_fails(document):
    junit, github, sarif = render(document, "junit", "github", "sarif")
    root = ElementTree.fromstring(junit)
    failures = root.findall("testsuite/testcase/failure")
    assert bool(failures) == ("::error " in github) == ('"error"' in sarif) == document["fails_build"]
    assert int(root.get("failures")) == len(failures)
    assert int(root.get("tests")) == len(root.findall("testsuite/testcase")) > 0
    assert all(
        failure.text.startswith(failure.get("message")) and failure.get("type") for failure in failures
    )


def test_identities_are_unique_and_hold_no_figure():
    def identities(**figures):
        names = ["operator+", "operator-", "helper", "helper"]
        document = result("fail", findings=[finding(function=name, file="a.c", **figures) for name in names])
        junit, gitlab = render(document, "junit", "gitlab")
        cases = [case.get("name") for case in ElementTree.fromstring(junit).iter("testcase")]
        # Older versions of GitLab make all punctuation equal.
        return [re.sub(r"\W", "-", name) for name in cases] + [
            item["fingerprint"] for item in json.loads(gitlab)
        ]

    first = identities(line=3, new=2000)
    assert len(set(first)) == len(first) == 9
    assert identities(line=9, new=7000) == first


def test_a_total_keeps_its_test_case_when_it_fails():
    def total_names(document):
        cases = ElementTree.fromstring(render(document, "junit")[0]).iter("testcase")
        return [case.get("name") for case in cases if case.get("name").startswith("total work")]

    assert total_names(regression()) == total_names(result()) != []


@pytest.mark.parametrize(
    ("file", "path", "uri"),
    [
        ("./src/a b#.cpp", "src/a b#.cpp", "src/a%20b%23.cpp"),
        ("build\\..\\src\\a.c", "src/a.c", "src/a.c"),
        ("/usr/include/vector", "rules.yml", "rules.yml"),
        ("../other/a.c", "rules.yml", "rules.yml"),
        (None, "rules.yml", "rules.yml"),
    ],
)
def test_annotations_point_into_the_repository(file, path, uri):
    document = result("fail", findings=[finding(function="f", file=file, rule_file="rules.yml", rule_line=4)])
    sarif, gitlab, github, markdown = render(document, "sarif", "gitlab", "github", "markdown")
    (run,) = json.loads(sarif)["runs"]
    (place,) = run["results"][0]["locations"]
    assert place["physicalLocation"]["artifactLocation"]["uri"] == uri
    assert min(place["physicalLocation"]["region"].values()) >= 1
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [run["results"][0]["ruleId"]]
    assert json.loads(gitlab)[0]["location"]["path"] == path
    assert github.startswith(f"::error file={path},line=")
    assert re.findall(r"\]\((.*?)\)", markdown) == ([] if path == "rules.yml" else [SOURCE_URL + uri])


def test_merging_gives_the_worst_verdict_and_names_the_workloads():
    files = [save(result(), "quick.json"), save(regression(), "slow.json"), save(passing(), "named.json")]
    merged = as_json("report", *files, status=1)
    assert merged["verdict"] == "fail"
    assert [one["name"] for one in merged["workloads"]] == ["quick", "slow", "png", "index"]
    assert {one["workload"] for one in merged["findings"]} == {"slow"}
    assert profgate("report", save(merged), status=1).stdout == profgate("report", *files, status=1).stdout


def test_files_of_one_name_are_told_apart_by_their_folders():
    for folder in ("gcc", "clang"):
        Path(folder).mkdir()
    merged = as_json("report", save(result(), "gcc/result.json"), save(result(), "clang/result.json"))
    assert [one["name"] for one in merged["workloads"]] == ["gcc/result", "clang/result"]


def with_flame(*frames):
    return result(workloads=[workload(breakdowns=[breakdown([], frames)])])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not valid JSON"),
        (json.dumps(regression())[:-40], "not valid JSON"),
        (json.dumps(result()) * 2, "extra data"),
        ("[" * 100_000, "too deep"),
        (
            json.dumps(result()).replace("10000000", "1e999"),
            "a finite number at .workloads[0].totals[0].base",
        ),
        ([], "expected an object at the top"),
        ({"schema": 1, "metrics": []}, "expected the member 'verdict'"),
        (result(schema=2), "schema 2"),
        (result("ok"), "one of pass, inconclusive, fail at .verdict"),
        (result(warnings=[1]), "expected text at .warnings[0]"),
        (
            result("fail", findings=[finding(line=-1)]),
            "a whole number from 0 to 4294967295 at .findings[0].line",
        ),
        (result("fail", findings=[finding(base=None)]), "a finite number"),
        (result("fail", findings=[finding(metric="speed")]), "metric is not"),
        (result(findings=[finding()]), "does not follow from its findings"),
        (result(findings=[finding(status="inconclusive")]), "does not follow from its findings"),
        (result("fail"), "does not follow from its findings"),
        (regression() | {"fails_build": False}, "'fails_build' does not follow"),
        (result(workloads=[]), "no workload"),
        (result(workloads=[workload(totals=[])]), "no totals"),
        (result(workloads=[workload(verdict="fail")]), "worse than the overall"),
        (result(workloads=[workload(totals=[total(verdict="fail")])]), "a total fails"),
        (with_flame(frame(0, "f", 1, 1)), "before its parent"),
        (with_flame(frame(None, "f", 1, 1), frame(7, "g", 1, 1)), "before its parent"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_result_is_refused(content, message):
    Path("bad.json").write_text(content if isinstance(content, str) else json.dumps(content))
    error = refusal("report", save(result()), "bad.json", "--output", "out.txt")
    assert "bad.json" in error and message in error
    assert not Path("out.txt").exists()


def test_unknown_members_are_passed_over():
    assert as_json("report", save(result(added_later={"a": 1}))) == result()


def test_a_result_saved_by_the_first_release_still_opens():
    old, new = (DATA / "report" / name for name in ("released-0.1.0.json", "regression.json"))
    assert as_json("report", old, status=1) == as_json("report", new, status=1)


def test_two_profilers_that_measure_time_are_told_apart():
    times = [total(event="time", unit="seconds", kind="sampled", tool=tool) for tool in ("gprof", "perf")]
    for name in ("text", "markdown", "junit"):
        (report,) = render(result(workloads=[workload(totals=times)]), name)
        assert "time (gprof)" in report and "time (perf)" in report
