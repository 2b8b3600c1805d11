"""The trend page, in a browser."""

import pytest
from browser import chromium, open_page  # noqa: F401
from histories import add_counts, commit, day
from selenium.webdriver import ActionChains, Keys
from support import profgate

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)>"
NAMES = "td.name code"


@pytest.fixture
def show(open_page):  # noqa: F811
    add_counts([{MARKUP: 100_000}] * 16 + [{MARKUP: 100_000, "render(int)": 400_000}] * 2)
    profgate(
        "trend", "store", "--commit-url", "https://example.com/c", "-f", "html", "-o", "t.html", status=1
    )
    return lambda **options: open_page("t.html", **options)


def test_a_step_is_marked_in_words_and_links_to_its_commit(show):
    page = show()
    assert page.texts(".chart:first-child .marker text") == ["▲", "+9.1% fail"]
    assert page.one(".marker").get_dom_attribute("href") == f"https://example.com/c/{commit(16)}"


def test_sort_search_and_open_a_chart(show):
    page = show()
    assert page.texts(NAMES)[0] == "render(int)"
    page.click("th button", "Now")
    assert page.texts(NAMES) == ["parse(char const*)", "render(int)", "emit()", MARKUP]
    page.one("input[type=search]").send_keys("onerror")
    assert page.texts(NAMES) == [MARKUP]
    page.click("td.name button", MARKUP)
    assert page.texts(".opened figcaption code")[0] == MARKUP
    assert page.all("img") == []


def test_zoom_and_read_values(show):
    page = show()

    def days():
        labels = page.texts(".chart:last-child text.run")
        return labels[0], labels[-1]

    page.click("button", "Last 14")
    assert days() == ("2026-01-05", "2026-01-18")
    chart = page.one(".chart svg")
    ActionChains(page.driver).move_to_element(chart).click_and_hold().move_by_offset(
        300, 0
    ).release().perform()
    assert "2026-01-05" < days()[0] < days()[1] < "2026-01-18"
    page.click("button", "All runs")
    assert days() == ("2026-01-01", "2026-01-18")
    page.evaluate("document.querySelector('.chart svg').focus()")
    ActionChains(page.driver).send_keys(Keys.ARROW_LEFT * 2).perform()
    assert page.texts(".chart .value")[0] == f"1,100,000 at {commit(15)[:7]}, 2026-01-16"


def test_a_dark_phone_needs_no_sideways_scrolling(show):
    page = show(dark=True, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("width", [360, 390, 402])
def test_a_tapped_night_stays_chosen_in_every_chart(show, width):
    page = show(width=width)
    page.evaluate("document.querySelector('.chart svg').scrollIntoView({block: 'center'})")
    box = page.evaluate("document.querySelector('.chart svg').getBoundingClientRect().toJSON()")
    finger = [{"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}]
    for kind, points in (("touchStart", finger), ("touchEnd", [])):
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    (night,) = {text.split(", ")[-1] for text in page.texts(".chart .value")}
    assert day(4) < night < day(11)
    assert page.evaluate("document.querySelector('.chart svg').getBoundingClientRect().y") == box["y"]


def test_a_clicked_night_stays_while_the_mouse_goes_to_its_link(show):
    page = show()
    chart = page.one(".chart svg")
    ActionChains(page.driver).move_to_element(chart).click().perform()
    chosen = page.texts(".chart .value")
    ActionChains(page.driver).move_by_offset(300, -40).move_to_element(page.one(".chart .value a")).perform()
    assert page.texts(".chart .value") == chosen
    assert day(17) not in chosen[0]


def test_tags_creep_and_the_pinned_level_are_labelled(open_page):  # noqa: F811
    add_counts([{}], 0, "--tag", "v1")
    add_counts([{"emit()": 200_000 + 9_000 * night} for night in range(1, 8)], 1)
    profgate("trend", "store", "--since", "v1", "-f", "html", "-o", "t.html", status=1)
    page = open_page("t.html")
    assert page.texts(".flag text") == ["v1"]
    assert page.texts(".chart .note") == ["level at v1", "crept +6.3% since v1: fail"]


def test_an_opened_chart_fills_a_phone(show):
    page = show(width=390)
    page.click("td.name button", "emit")
    assert 280 < page.one(".opened .chart svg").size["width"] <= 390
