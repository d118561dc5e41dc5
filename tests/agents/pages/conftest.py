import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the path")
    expect.set_options(timeout=60_000)  # ms; the other tests may keep the machine busy
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, "--disable-gpu"])


@pytest.fixture
def opened(browser):
    """Opens a file. It must fit the width, and ask for nothing and complain of nothing."""
    page, trouble = browser.new_page(offline=True), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda asked: asked.is_navigation_request() or trouble.append(asked.url))

    def open_(file, width=1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(Path(file).absolute().as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_
    page.close()
    assert trouble == []
