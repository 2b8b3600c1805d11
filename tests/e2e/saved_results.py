"""Builds saved results, so that the reports can be tested apart from the judging."""

import json
from pathlib import Path

from support import profgate

FORMATS = ["text", "markdown", "junit", "json", "html", "sarif", "github", "gitlab"]
FORMATS += ["bencher", "benchmark-action"]
SOURCE_URL = "https://example.test/app/blob/abc123/"


def finding(**fields):
    return {
        "status": "fail",
        **dict.fromkeys(["workload", "function", "base_function", "file", "line"]),
        "rule": "functions",
        **dict.fromkeys(["rule_file", "rule_line"]),
        "limit": "+5%",
        "metric": "self",
        "event": "work",
        "unit": "count",
        "base": 1000,
        "new": 2000,
        **dict.fromkeys(["interval", "impact"]),
        "cause": "it grew",
        "advice": None,
        "path": [],
        "lines": [],
        "suspect": None,
        **fields,
    }


def remark(**fields):
    """A finding without figures."""
    return finding(**dict.fromkeys(["limit", "metric", "event", "unit", "base", "new"]) | fields)


def total(**fields):
    return {
        "event": "work",
        "unit": "count",
        "kind": "exact",
        "base": 10_000_000,
        "new": 10_000_000,
        "interval": None,
        "limit": "+2%",
        "verdict": "pass",
        "base_runs": 1,
        "new_runs": 1,
        "note": None,
        "tool": None,
        **fields,
    }


def row(function, base, new, **fields):
    return {
        "function": function,
        "file": None,
        "line": None,
        "match": "same symbol",
        "hot": True,
        "base": base,
        "new": new,
        **dict.fromkeys(["interval", "base_calls", "new_calls"]),
        **fields,
    }


def frame(parent, function, base, new):
    return {"parent": parent, "function": function, "base": base, "new": new}


def breakdown(functions, flame=(), **fields):
    return {
        "event": "work",
        "unit": "count",
        "function_count": len(functions),
        "functions": functions,
        "flame_estimated": False,
        "flame": list(flame),
        **fields,
    }


def workload(**fields):
    return {
        "name": None,
        "verdict": "pass",
        "base": {"source": "base", "commit": None},
        "new": {"source": "new", "commit": None},
        "totals": [total()],
        "harmless": [],
        "breakdowns": [],
        **fields,
    }


def result(verdict="pass", **fields):
    return {
        "schema": 1,
        "verdict": verdict,
        "fails_build": verdict == "fail",
        "rules": "default",
        "findings": [],
        "warnings": [],
        "rule_changes": [],
        "reproduce": None,
        "workloads": [workload(verdict=verdict)],
        **fields,
    }


def regression():
    """A failing result that uses every part of a report."""
    find_slot = "Index::find_slot(std::basic_string_view<char, std::char_traits<char> >) const"
    ingest = "ingest(Index&)"
    findings = [
        finding(
            function=find_slot,
            file="src/index.cpp",
            line=41,
            base=1_094_570,
            new=2_884_570,
            impact=0.179,
            cause="calls `key_equal` 5.3x as often (109,457 -> 578,863)",
            path=["main", ingest, find_slot],
            lines=[
                {"file": "src/index.cpp", "line": 41, "base": 109_457, "new": 1_578_863},
                {"file": "src/index.cpp", "line": 43, "base": 90_000, "new": 410_594},
            ],
            suspect={"function": "hash_key(char const*)", "file": "src/hash.cpp", "line": 12},
        ),
        finding(rule="total", limit="+2%", metric="total", base=10_000_000, new=11_960_000, cause=""),
        remark(
            status="warn",
            rule="frame budget",
            rule_file=".profgate.yml",
            rule_line=7,
            cause="it matches no function",
            advice="did you mean `render_frame`?",
        ),
        finding(status="accepted", function="parse()", base=500_000, new=800_000, advice="checks its input"),
        finding(
            status="improved",
            function="flush()",
            base=400_000,
            new=270_000,
            impact=-0.013,
            cause="is called less often",
        ),
    ]
    time = total(event="time", unit="seconds", kind="sampled", base=0.79, new=0.85, limit="+5%")
    time |= {
        "interval": {"low": -0.27, "high": 0.39},
        "verdict": "inconclusive",
        "base_runs": 5,
        "new_runs": 5,
    }
    time |= {"note": "79 samples can only show a change above 60%"}
    rows = [
        row(find_slot, 1_094_570, 2_884_570, file="src/index.cpp", line=38, base_calls=9000, new_calls=9000),
        row("parse()", 500_000, 800_000, file="src/parse.cpp", line=9),
        row("flush()", 400_000, 270_000, file="/opt/lib/io.cpp", line=70),
        row("compute_digest()", 8_005_430, 8_005_430, match="same flow graph"),
    ]
    flame = [
        frame(None, "main", 10_000_000, 11_960_000),
        frame(0, "compute_digest()", 8_005_430, 8_005_430),
        frame(0, ingest, 1_594_570, 3_684_570),
        frame(2, find_slot, 1_094_570, 2_884_570),
        frame(2, "parse()", 500_000, 800_000),
        frame(0, "flush()", 400_000, 270_000),
    ]
    only = workload(
        verdict="fail",
        totals=[total(new=11_960_000, verdict="fail"), time],
        harmless=["`checksum` was renamed `compute_digest`"],
        breakdowns=[breakdown(rows, flame, flame_estimated=True)],
    )
    return result(
        "fail",
        rules=".profgate.yml",
        findings=findings,
        warnings=["time in shared libraries is unseen"],
        rule_changes=["adds a waiver for `parse()`"],
        reproduce="profgate compare base new",
        workloads=[only],
    )


def save(document, name="result.json"):
    Path(name).write_text(json.dumps(document))
    return name


def render(document, *formats):
    """Each format's report, from one run."""
    reports = [f"--report={name}=report.{name}" for name in formats]
    status = int(document["fails_build"])
    profgate("report", save(document), "--source-url", SOURCE_URL, *reports, status=status)
    return [Path(f"report.{name}").read_bytes().decode() for name in formats]
