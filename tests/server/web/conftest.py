"""Real browsers, Chromium's pages that fail a test if they misbehave, and a proxy."""

import shutil
from collections.abc import Iterator
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright

from tests.server.web.firefox import Firefox
from tests.server.web.proxy import Proxy
from tests.support.needs import program
from tests.support.processes import Server

_ARGUMENTS = [
    "--disable-gpu",  # imitating one is slow
    # No traffic of its own:
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]
_PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    """For one module only: while it is open, no other event loop can run in this thread."""
    # The shell is the same engine without the windows, and takes half the time.
    path = shutil.which("chromium-headless-shell") or program("chromium")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=_ARGUMENTS)
        yield chromium
        chromium.close()


@pytest.fixture
def firefox(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Firefox]:
    started = Firefox(tmp_path_factory.mktemp("firefox"))
    yield started
    started.close()


@pytest.fixture(scope="module")
def proxy(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Proxy]:
    """Before a server whose admin key is `secret`."""
    started = Proxy(Server(tmp_path_factory.mktemp("proxied"), api_key="secret"))
    yield started
    started.close()
    started.server.close()


@pytest.fixture
def expected_statuses() -> set[int]:
    """Chromium logs every refused request as an error. A test adds the statuses it provokes."""
    return set()


@pytest.fixture
def page(browser: Browser, expected_statuses: set[int]) -> Iterator[Page]:
    """A fresh tab, which must log no error and talk to one host only."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    tab = context.new_page()
    errors: list[str] = []
    urls: list[str] = []

    def on_console(message: ConsoleMessage) -> None:
        is_expected = any(f"status of {status}" in message.text for status in expected_statuses)
        if message.type == "error" and not is_expected:
            errors.append(message.text)

    tab.on("console", on_console)
    tab.on("pageerror", lambda error: errors.append(str(error)))
    context.on("request", lambda request: urls.append(request.url))
    yield tab
    context.close()
    assert errors == []
    assert len({urlsplit(url.removeprefix("blob:")).netloc for url in urls}) <= 1
