"""The system's Chromium, and a real `entourage serve` for it to visit."""

import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import httpx
import pytest
import uvicorn

from entourage.web.app import create_app
from tests.support.availability import unavailable

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=OFFLINE,
            # Back has to work as it does for users.
            ignore_default_args=["--disable-back-forward-cache"],
        )


@contextmanager
def explorer(db):
    """Yields the server's address."""
    command = [Path(sys.executable).with_name("entourage"), "serve", "--port", "0", "--db", db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def client_of(db):
    """An HTTP client of an explorer that runs in this process."""
    server = uvicorn.Server(uvicorn.Config(create_app(str(db)), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


# Playwright keeps an event loop running in this thread, which other modules' tests must not meet.
@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        unavailable("Chromium is not installed; run .ci/install-servers")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A tab that fails the test on a request beyond this machine, or a console error."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with browser.new_context() as context:
        context.set_default_timeout(15_000)
        context.route(lambda url: not url.startswith(("http://127.0.0.1:", "file:")), refuse)
        tab = context.new_page()
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        yield tab
    assert not faults


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


def follow(control):
    """Clicks a link or button, and waits for the whole page that it opens.

    A bare click returns before the stylesheets arrive, while the phone's controls still show.
    """
    with control.page.expect_navigation():
        control.click()
