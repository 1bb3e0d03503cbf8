import time

import pytest

from bdlearn.study import papers, store
from bdlearn.support import workspace


@pytest.fixture(autouse=True)
def restart(monkeypatch):
    """Forget all that a kernel holds in memory. Every test starts so."""

    def forget():
        monkeypatch.setattr(papers, "_in_this_kernel", [])
        monkeypatch.setattr(store, "_named_folder", None)

    forget()
    return forget


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The store of an empty workspace, whose `exercises` is the current folder."""
    root = tmp_path / "workspace"
    for folder in (workspace.STATE_FOLDER, "exercises"):
        (root / folder).mkdir(parents=True)
    monkeypatch.chdir(root / "exercises")
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    return store.Store(root)


@pytest.fixture
def wait(monkeypatch):
    """Move the clock on by some minutes."""

    def move(minutes):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + 60 * minutes)

    return move
