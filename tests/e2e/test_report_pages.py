"""The HTML reports, in a real browser."""

from pathlib import Path

import pytest
from browser import chromium, open_page  # noqa: F401
from saved_results import SOURCE_URL, breakdown, finding, frame, regression, render, result, row, workload
from support import profgate

# ruff: noqa: F811
pytestmark = pytest.mark.slow

NAMES = ".data td.name button"
SEARCH = "[data-widget=table] input"


def page_of(document):
    Path("page.html").write_text(render(document, "html")[0])
    return "page.html"


def with_breakdown(*arguments, **fields):
    return result(workloads=[workload(breakdowns=[breakdown(*arguments, **fields)])])


def frame_widths(page):
    script = (
        "[...document.querySelectorAll('.frame')].map(box => [box.ariaLabel, parseFloat(box.style.width)])"
    )
    return {label: round(width) for label, width in page.evaluate(script)}


def test_the_answer_comes_first(open_page):
    page = open_page(page_of(regression()))
    assert page.texts("h1") == ["FAIL work +19.6% (limit +2%)"]
    assert page.texts(".finding tbody tr:first-child td") == [
        "src/index.cpp:41",
        "109,457",
        "1,578,863",
        "+1,469,406",
    ]
    assert page.one(".finding a").get_attribute("href") == SOURCE_URL + "src/index.cpp#L41"
    assert page.texts(".data a") == ["src/index.cpp:38", "src/parse.cpp:9"]
    assert "Estimated" in page.texts(".tag")


def test_sort_and_search(open_page):
    rows = [row("b", 100, 1000), row("a", 90, 9, file="src/x.c"), row("c", None, 20)]
    page = open_page(page_of(with_breakdown(rows)))
    for heading, order in [
        ("function", "abc"),
        ("function", "cba"),
        ("candidate", "bca"),
        ("baseline", "bac"),
    ]:
        page.click("th button", heading)
        assert page.texts(NAMES) == list(order)
    page.click("th button", "baseline")
    assert page.texts(NAMES) == list("abc")  # The unknown stays last.
    page.one(SEARCH).send_keys("X.C")
    assert page.texts(NAMES) == ["a"]
    assert page.texts("[role=status]") == ["1 of 1 found"]


def test_a_change_within_its_noise_is_not_coloured(open_page):
    rows = [
        row("clear", 1, 2, interval={"low": 0.5, "high": 1.5}),
        row("noise", 1, 1.25, interval={"low": -0.25, "high": 0.75}),
    ]
    page = open_page(page_of(with_breakdown(rows, event="time", unit="seconds")))
    assert page.texts(".data td.bad") == ["+100%", "+1 s"]
    assert page.texts(".data tr:last-child td")[1:4] == ["+25.0%", "+250 ms", "-250 ms to +750 ms"]


def test_zoom(open_page):
    page = open_page(page_of(regression()))
    whole = frame_widths(page)
    assert (whole["▲ parse +60.0%"], whole["▼ flush -32.5%"], whole["compute_digest"]) == (7, 2, 67)
    page.click(".frame", "ingest")
    zoomed = frame_widths(page)
    assert zoomed["▲ parse +60.0%"] == 22 and "compute_digest" not in zoomed
    assert "1,594,570 → 3,684,570" in page.texts(".readout")[0]
    page.one("select").send_keys("Width: b")
    assert frame_widths(page)["▲ parse +60.0%"] == 31
    page.click("button", "Reset zoom")
    assert frame_widths(page)["compute_digest"] == 80
    page.one("[data-widget=flame] input").send_keys("PARSE")
    assert page.texts(".frame.found") == ["▲ parse +60.0%"]


def test_a_large_result_draws_only_what_is_seen(open_page):
    rows = [row(f"f{i}", i, 2 * i) for i in range(100_000)]
    chain = [frame(i - 1 if i else None, f"f{i}", 1, 2) for i in range(5000)]
    page = open_page(page_of(with_breakdown(rows, chain)))
    page.click("th button", "growth")
    assert page.texts(NAMES)[0] == "f99999"
    page.click("button", "Show more")
    assert page.texts("[role=status]") == ["215 of 100,000"]
    assert page.evaluate("document.querySelectorAll('*').length") < 5000
    page.one(SEARCH).send_keys("f54321")
    assert page.texts(NAMES) == ["f54321"]


def test_names_stay_text(open_page):
    name = "</script><img src=x onerror=alert(1)><!--"
    document = with_breakdown([row(name, 1, 2, file="javascript:alert(1)")], [frame(None, name, 1, 2)])
    page = open_page(page_of(document | {"findings": [finding(status="warn", function=name, cause=name)]}))
    page.all(".frame")[-1].click()
    assert page.texts(NAMES) == page.texts(".readout code") == page.texts(".finding p") == [name]
    assert page.all("img") == []
    assert page.one(".data a").get_attribute("href").startswith(SOURCE_URL)


def test_the_policy_blocks_any_other_script(open_page):
    path = Path(page_of(regression()))
    path.write_text(path.read_text().replace("<main>", "<main><script>document.title = 'ran'</script>"))
    page = open_page(path)
    assert page.evaluate("document.title") != "ran"
    (message,) = page.problems()
    assert "Content Security Policy" in message


def test_dark_and_narrow(open_page):
    def lightness(page):
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])

    assert lightness(open_page(page_of(regression()))) > 200
    page = open_page("page.html", dark=True, width=360)
    assert lightness(page) < 50
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_profile(open_page):
    Path("stacks").write_text("main;parse;lex 60\nmain;parse 10\nmain;emit 30\n")
    profgate("show", "stacks", "--format", "html", "--output", "page.html")
    page = open_page("page.html")
    assert page.texts(NAMES) == ["lex", "emit", "parse", "main"]
    assert "Estimated" not in page.texts(".tag")
    page.click(NAMES, "parse")
    assert page.texts(".neighbour dd") == ["main 70", "lex 60"]
    page.click(".neighbour button", "lex")
    assert page.texts(NAMES) == ["lex"]
    page.click(".frame", "parse")
    assert frame_widths(page) == {"all": 100, "main": 100, "parse": 100, "lex": 86}
