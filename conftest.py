"""A bare `pytest` is the quick loop. `--everything`, or naming a path, also runs what is slow."""

import os
import re

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Test workers and their kernels already fill the cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# These need a browser, Java, a download or an extra, or run the whole course.
SLOW_PATHS = re.compile(
    r"notebooks|solutions|exercises|tests/(browser|industry|installs|test_(spark|pretrained))"
)
NO_CORPUS = (
    "20_finance_news needs the Reuters corpus, which is not on this machine. docs/data.md says how to get it."
)


def pytest_addoption(parser):
    parser.addoption("--everything", action="store_true", help="run the slow tests too")


def is_quick_loop(config):
    return config.args_source != pytest.Config.ArgsSource.ARGS and not config.getoption("everything")


def pytest_ignore_collect(collection_path, config):
    if is_quick_loop(config) and SLOW_PATHS.match(collection_path.relative_to(config.rootpath).as_posix()):
        return True
    return None


def pytest_collection_modifyitems(config, items):
    if is_quick_loop(config):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """No test downloads the corpus. Without it, its module is skipped, except in CI."""
    if "20_finance_news" in item.nodeid:
        from bdlearn.data.news import find_corpus

        if not find_corpus():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_CORPUS)


def pytest_terminal_summary(terminalreporter):
    if any(NO_CORPUS in str(report.longrepr) for report in terminalreporter.stats.get("skipped", [])):
        terminalreporter.write_line(f"Skipped: {NO_CORPUS}")
