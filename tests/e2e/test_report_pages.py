"""The HTML reports, in a real browser."""

from pathlib import Path

import pytest
from browser import chromium, open_page  # noqa: F401
from made_up import counted
from saved_results import SOURCE_URL, breakdown, finding, frame, regression, render, result, row, workload
from suites import counted_suite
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
    assert page.texts(".frame.found") == ["▲ parse"]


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


def test_no_figure_is_cut_off_on_a_phone(open_page):
    page = open_page(page_of(regression()), width=390)
    cut = """[...document.querySelectorAll('td')].filter(cell => cell.getBoundingClientRect().right > 390 ||
             cell.scrollWidth > cell.clientWidth + 1).map(cell => cell.textContent)"""
    assert page.evaluate(cut) == []
    assert [cell.text for cell in page.all("td[data-label=verdict]")] == ["fail", "inconclusive"]


def test_the_flame_graph_starts_at_main_and_marks_the_culprit(open_page):
    document = regression()
    flame = document["workloads"][0]["breakdowns"][0]["flame"]
    start_up = [
        frame(None, "0x000000000001ab70", 10_000_000, 11_960_000),
        frame(0, "(below main)", 10_000_000, 11_960_000),
    ]
    flame[:] = start_up + [
        one | {"parent": 1 if one["parent"] is None else one["parent"] + 2} for one in flame
    ]
    flame[0]["new"] += 4786  # An estimate's frames need not add up to the total.
    page = open_page(page_of(document))
    assert "10,000,000 → 11,960,000" in page.texts(".readout")[0]
    assert page.texts(".frame")[:2] == ["▲ all +19.6%", "▲ main +19.6%"]
    assert page.texts(".frame.culprit") == ["▲ Index::find_slot +164%"]


@pytest.mark.parametrize(
    "text", ["Index::find_slot(std::basic_string_view<char>)", "index.cpp:38", "src/index.cpp:41"]
)
def test_text_as_the_page_prints_it_is_found(open_page, text):
    page = open_page(page_of(regression()))
    assert text in page.texts("main")[0]
    for box in page.all("input"):
        box.send_keys(text)
    assert ["find_slot" in name for name in page.texts(f"{NAMES}, .frame.found")] == [True, True]
    for box in page.all("input"):
        box.send_keys("zz")
    assert page.texts(".matches, [role=status]") == ["Nothing matches"] * 2


def test_an_open_name_survives_sorting_and_focus_survives_more_rows(open_page):
    long = "ns::f(" + ", ".join(["unsigned long"] * 9) + ")"
    page = open_page(page_of(with_breakdown([row(long, 1, 99), *(row(f"g{i}", 5, 6) for i in range(20))])))
    page.click(NAMES, "ns::f")
    page.click("th button", "growth")
    assert page.texts(".full-name") == [long]
    page.click("button", "Show more")
    assert page.evaluate("document.activeElement.textContent") == "g14"


def test_a_new_function_sorts_as_the_largest_change(open_page):
    page = open_page(
        page_of(with_breakdown([row("gone", 9, None), row("grew", 1, 5), row("added", None, 3)]))
    )
    page.click("th button", "change")
    assert page.texts(NAMES) == ["added", "grew", "gone"]
    assert page.texts(".data td[data-label=change]") == ["new", "+400%", "-100%"]


def test_library_functions_show_their_own_cost_in_a_table_of_their_own(open_page):
    for side, cost in (("base", 1000), ("new", 1648)):
        counted(side, {"main": (10, {"find": 1}), "find": (90, {"memcmp": 5}), "memcmp": (cost, {})})
    profgate("compare", "base", "new", "--report", "html=page.html", status=1)
    page = open_page("page.html")
    assert page.texts(NAMES) == ["find", "main"]
    page.click("summary", "1 library function")
    page.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
    assert page.texts("details .data td")[1:5] == ["+64.8%", "+648", "1,000", "1,648"]
    assert "▲ memcmp +64.8%" in page.texts(".frame")


def test_a_waiver_can_be_copied(open_page):
    page = open_page(page_of(regression()))
    page.all("pre + .controls button")[-1].click()
    assert page.evaluate("getSelection().toString()").startswith("accept:\n  - {function: ")


def test_a_suite_draws_only_the_workloads_that_are_open(open_page):
    costs = {f"w{i:03}": 100_000 for i in range(100)}
    sides = counted_suite("base", costs), counted_suite("new", costs | {"w042": 150_000, "w007": 120_000})
    profgate("compare", *sides, "--each", "--report", "html=page.html", status=1)
    page = open_page("page.html")
    assert [cell.text for cell in page.all("main > section > .scroll td:first-child")] == ["w042", "w007"]
    assert page.texts(".frame.culprit") == ["▲ hash +50.0%"]
    page.click("summary", "w007")
    page.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
    assert page.texts(".frame.culprit") == ["▲ hash +50.0%", "▲ hash +20.0%"]


def test_long_names_push_no_column_of_a_suite_out_of_sight(open_page):
    name = "BM_" + "long_name_" * 5
    culprit = "lookup_" * 5
    for side, cost in (("base", 10**11), ("new", 2 * 10**11)):
        counted(Path(side, name, "callgrind.out"), {"main": (10, {culprit: 1}), culprit: (cost, {})})
        counted(Path(side, "other", "callgrind.out"), {"main": (10, {})})
    profgate("compare", "base", "new", "--each", "--report", "html=page.html", status=1)
    page = open_page("page.html", width=1000)
    assert page.evaluate("(s => s.scrollWidth <= s.clientWidth)(document.querySelector('.scroll'))")


def test_a_narrow_frame_shows_no_part_of_its_figure(open_page):
    page = open_page(page_of(regression()), width=390)
    assert "▲ parse" in page.texts(".frame")
    assert "▲ parse +60.0%" in frame_widths(page)
