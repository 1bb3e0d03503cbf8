import sys

import pytest
from lab import Lab, chromium_path, start_server
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """JupyterLab on a new workspace, started as a learner starts it."""
    with start_server([sys.executable, "-m", "bdlearn"], tmp_path_factory.mktemp("lab")) as running:
        yield running


# Not for the whole run: Playwright keeps an event loop running, which breaks later tests that need their own.
@pytest.fixture(scope="module")
def browser():
    """Chromium from BDLEARN_CHROMIUM, or else from PATH."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path())


@pytest.fixture(scope="module")
def lab(browser, server):
    page = Lab(browser, server)
    yield page
    page.close_all()
