import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.agents.pages.firefox import started

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on the path")


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    expect.set_options(timeout=60_000)  # ms; the other tests may keep the machine busy
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, "--disable-gpu"])


@pytest.fixture
def opened(browser):
    """Opens a file. It must fit the width, and ask for nothing and complain of nothing."""
    pages, trouble = [], []

    def open_(file, width=1280, height=800, address="", **device):
        size = {"width": width, "height": height}
        pages.append(page := browser.new_page(viewport=size, offline=True, **device))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda x: x.is_navigation_request() or trouble.append(x.url))
        page.goto(Path(file).absolute().as_uri() + address)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture
def opened_in_firefox():
    with started(program("firefox-esr")) as firefox:
        yield lambda file: firefox.goto(Path(file).absolute().as_uri()) or firefox
