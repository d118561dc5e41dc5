import functools
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
OFFLINE = {"network.dns.disabled": True, "media.autoplay.default": 0}
# Firefox has no command for these, so Playwright must not send one.
UNEMULATED = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")


@pytest.fixture(scope="package")
def browsers():
    """Debian's own builds, each started when it is first wanted."""
    expect.set_options(timeout=60_000)  # ms; the other tests may keep the machine busy
    with sync_playwright() as playwright:

        @functools.cache
        def started(name):
            if not (path := shutil.which(name)):
                pytest.skip(f"{name} is not on the path")
            if name == "chromium":
                return playwright.chromium.launch(
                    executable_path=path, args=[*QUIET, "--disable-gpu"]
                )
            return playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=OFFLINE
            )

        yield started


@pytest.fixture
def opened(browsers):
    """Opens a file. It must fit the width, and ask for nothing and complain of nothing."""
    pages, trouble = [], []

    def open_(file, width=1280, height=800, browser="chromium", address="", **device):
        device |= {} if browser == "chromium" else UNEMULATED
        size = {"width": width, "height": height}
        pages.append(page := browsers(browser).new_page(viewport=size, **device))
        page.on("pageerror", trouble.append)
        if browser == "chromium":
            page.context.set_offline(True)
            page.on("console", lambda message: trouble.append(message.text))
            page.on("request", lambda x: x.is_navigation_request() or trouble.append(x.url))
        page.goto(Path(file).absolute().as_uri() + address)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_
    for page in pages:
        page.close()
    assert trouble == []
