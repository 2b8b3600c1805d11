"""Opens HTML reports in headless Chromium. Import the fixtures `chromium` and `open_page`."""

import json
import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def installed(program):
    path = shutil.which(program)
    assert path, f"{program} is not on PATH; install the packages chromium and chromium-driver"
    return path


def start_chromium(profile_folder):
    options = webdriver.ChromeOptions()
    options.binary_location = installed("chromium")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in [*FLAGS, *as_root, f"--user-data-dir={profile_folder}"]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(installed("chromedriver")), options=options)


class Page:
    def __init__(self, driver, path, *, dark=False, width=1280, height=900):
        self.driver = driver
        self.address = Path(path).resolve().as_uri()
        driver.get("about:blank")
        self.problems()  # Those of the page before.
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        driver.get(self.address)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
        return self.driver.execute_script(script, selector)

    def click(self, selector, text):
        """Click the first match that holds the text."""
        self.all(selector)[[text in found for found in self.texts(selector)].index(True)].click()

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def problems(self):
        """Console messages, and requests for anything but the page, since the last call."""
        events = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        requests = [one["request"]["url"] for one in sent if one["documentURL"] == self.address]
        messages = [entry["message"] for entry in self.driver.get_log("browser")]
        return messages + [url for url in requests if url != self.address and not url.startswith("data:")]


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    driver = start_chromium(tmp_path_factory.mktemp("chromium"))
    yield driver
    driver.quit()


@pytest.fixture
def open_page(chromium):
    """Gives a function with the arguments of Page. The test fails if a page logs or requests anything."""
    pages = []

    def open_one(path, **options):
        assert not pages or pages[-1].problems() == []
        pages.append(Page(chromium, path, **options))
        return pages[-1]

    yield open_one
    assert not pages or pages[-1].problems() == []
