"""A page of `bdlearn app` in Chromium, for tests."""

import os
import socket
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from lab import PATIENCE, running
from playwright.sync_api import expect


@contextmanager
def start_app(name, folder, *options, environment=None):
    """Run `bdlearn app NAME` in `folder`, and give its address. Its output goes to `folder / "app.log"`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "bdlearn", "app", name, "--no-browser", "--port", str(port), *options]
    log = folder / "app.log"
    with running(command, folder, os.environ | (environment or {}), log) as server:
        _wait_for(server, port, log)
        yield f"http://127.0.0.1:{port}"


def _wait_for(server, port, log):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=5):
            return
        time.sleep(0.1)
    raise RuntimeError(f"The app did not start:\n{log.read_text(errors='replace')}")


@contextmanager
def visit(browser, address, height=1000):
    """A fresh page on the app. The test fails if the page asked any other host for anything."""
    page = browser.new_page(viewport={"width": 1280, "height": height})
    page.set_default_timeout(PATIENCE * 1000)
    expect.set_options(timeout=PATIENCE * 1000)
    elsewhere = []

    def refuse(route):
        elsewhere.append(route.request.url)
        route.abort()

    page.route(lambda url: url.startswith("http") and not url.startswith(f"{address}/"), refuse)
    try:
        page.goto(address)
        yield page
    finally:
        page.close()
    assert not elsewhere


def settle(page):
    """Wait until the page's script has run to its end."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def photograph(page, name):
    """Set BDLEARN_SCREENSHOTS to a folder to see what the tests saw."""
    if folder := os.environ.get("BDLEARN_SCREENSHOTS"):
        settle(page)
        page.wait_for_timeout(1500)
        page.screenshot(path=Path(folder) / f"{name}.png")
