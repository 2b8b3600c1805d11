"""Whatever the text in a result, every format stays well formed and the text stays text."""

import json
import random
import re
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from saved_results import FORMATS, SOURCE_URL, breakdown, finding, regression, render, result, row, workload

PIECES = [
    *"`|\\*_~<>[]()!#&$@:\"'{}%,=+-. \t\r\n\x00\x1b\x7f\x85\u2028\u202e\ufffeé\U0001f525",
    *[
        "``",
        "```",
        "\\|",
        "**",
        "__",
        "~~",
        "    ",
        "1. ",
        "- ",
        "---",
        "> ",
        "[^1]",
        "[ ] ",
        "&amp;",
        "&#64;",
    ],
    *["@octocat", "#1", "GH-7", "a@example.test", "www.example.test", "https://example.test/x", ":tada:"],
    *[
        "[a](b)",
        "![a](b)",
        "<img src=x onerror=alert(1)>",
        "</script>",
        "</details>",
        "<!--",
        "]]>",
        "a1b2c3d",
    ],
    *["\n::error::x", "::set-env", "##[group]", "###[x]", "##vso[task]", "%0A", "../", "w``ww.example.test"],
    *["operator|", "{lambda()#1}", "std::vector<int>", "__init__", "memcpy@plt", "word"],
]
STRUCTURAL = {"verdict", "status", "kind", "metric"}
# These tie findings to workloads and totals, so each value is replaced alike everywhere.
LINKED = {"event", "workload", "name", "limit", "unit", "rule"}


def with_text(node, make, linked, key=None):
    if isinstance(node, dict):
        return {name: with_text(value, make, linked, name) for name, value in node.items()}
    if isinstance(node, list):
        return [with_text(value, make, linked, key) for value in node]
    if not isinstance(node, str) or key in STRUCTURAL:
        return node
    return linked.setdefault(node, make()) if key in LINKED else make()


def two_workloads():
    document = regression()
    document["workloads"][0]["name"] = "first"
    document["workloads"].append(workload(name="second"))
    for one in document["findings"]:
        one["workload"] = "first"
    return document


def hostile(seed):
    chance = random.Random(seed)

    def make():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 4))) + "z" + chance.choice(PIECES)

    return with_text(two_workloads(), make, {})


def markdown_tree(text):
    extensions = ("table", "autolink", "strikethrough", "tasklist", "footnotes")
    arguments = [word for extension in extensions for word in ("-e", extension)]
    done = subprocess.run(["cmark-gfm", "-t", "xml", *arguments], input=text.encode(), capture_output=True)
    tree = ElementTree.fromstring(done.stdout)
    for node in tree.iter():
        node.tag = node.tag.partition("}")[2]
    return tree


def skeleton(tree):
    markup = (node for node in tree.iter() if node.tag not in ("text", "code", "link"))
    return [(node.tag, node.text if node.tag.startswith("html") else None) for node in markup]


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.seen = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        if tag == "a":
            assert [name for name, _ in attributes] == ["href"] and attributes[0][1].startswith(SOURCE_URL)
        elif tag != "code":
            self.seen.append((tag, [name for name, _ in attributes]))


def check_markdown(text, benign):
    tree = markdown_tree(text)
    assert skeleton(tree) == skeleton(markdown_tree(benign))
    for link in tree.iter("link"):
        assert link.get("destination").startswith(SOURCE_URL) and "/../" not in link.get("destination")
    for parent in tree.iter():
        # GitHub looks for these in the rendered text, outside code.
        prose = "".join(node.text if node.tag == "text" else " " for node in parent)
        assert not re.search(r"[@#$]|:\w+:|GH-\d|www\.|a1b2c3d", prose), prose


def check_log(text):
    assert "##[" not in text and "##vso[" not in text
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u202e]|^\s*::", text, re.MULTILINE)


@pytest.mark.parametrize("seed", range(12))
def test_hostile_text_stays_text(seed):
    names = iter(range(10_000))
    benign = with_text(two_workloads(), lambda: f"x{next(names)}", {})
    benign_markdown, benign_html, benign_github = render(benign, "markdown", "html", "github")
    document = hostile(seed)
    reports = dict(zip(FORMATS, render(document, *FORMATS), strict=True))

    check_markdown(reports["markdown"], benign_markdown)
    for name in ("text", "markdown", "junit"):
        check_log(reports[name])
    subprocess.run(["xmllint", "--noout", "report.junit"], check=True)
    assert Tags(reports["html"]).seen == Tags(benign_html).seen
    assert json.loads(reports["json"]) == document
    for name in ("json", "sarif", "gitlab", "bencher", "benchmark-action"):
        json.loads(reports[name])
        assert "##[" not in reports[name]
    commands = reports["github"].split("\n")[:-1]
    assert len(commands) == benign_github.count("\n")
    for command in commands:
        assert re.fullmatch(r"::(error|warning|notice) (file=[^:,]+,line=\d+,)?title=[^:,]+::.+", command)
        check_log(command[2:])


@pytest.mark.parametrize(
    ("text", "count"),
    [("x" * 30, 120), ("@ " * 150, 24), ("|" * 900, 12), ("\U0001f525" * 100, 12), ("x" * 10_000, 12)],
    ids=["many", "mentions", "pipes", "wide", "long"],
)
def test_a_comment_fits_whatever_the_result(text, count):
    line = {"file": text, "line": 1, "base": 1e300, "new": 1e308}
    wordy = {"function": text, "file": text, "cause": text, "advice": text, "rule": text, "limit": text}
    wordy |= {"path": [text] * 7, "lines": [line] * 3}
    statuses = ["fail"] * count + ["accepted", "improved"] * (count // 3)
    rows = [row(text, 1, 1e9, file=text)] * 20
    one = workload(name=text, verdict="fail", harmless=[text] * 10)
    one["totals"][0] |= {"note": text, "limit": text}
    document = result(
        "fail",
        rules=text,
        findings=[finding(status=status, **wordy) for status in statuses],
        warnings=[text] * count,
        rule_changes=[text] * count,
        reproduce=text,
        workloads=[one | {"breakdowns": [breakdown(rows)]}] + [one] * (count // 3),
    )
    markdown, github = render(document, "markdown", "github")

    assert len(markdown.encode()) < 60_000
    assert markdown.startswith("### ❌ profgate FAIL") and markdown.endswith("</sub>\n")
    assert markdown.count("<details>") == markdown.count("</details>")
    left_out = sum(map(int, re.findall(r"_(\d+) more findings? left out\._", markdown)))
    assert markdown.count("\n#### ") + left_out == count
    assert github.count("::error ") == 10
    assert max(len(command.split("::", 2)[-1]) for command in github.splitlines()) <= 4096
