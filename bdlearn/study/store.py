"""What the learner has done, as raw events in one SQLite file. Mastery and due dates are derived from them."""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from bdlearn.support import workspace
from bdlearn.support.errors import BdlearnError

FORMAT = 1  # kept in the file as SQLite's `user_version`
FILE_NAME = "progress.sqlite"
LOCK_WAIT = 10.0  # seconds that one notebook waits for another to finish writing
CHECK_WAIT = 0.2  # seconds that a verdict is held back for its record
SCHEMA = """CREATE TABLE events (
    at REAL NOT NULL,  -- seconds since 1970, UTC
    kind TEXT NOT NULL,  -- exercise, question or exam
    item TEXT NOT NULL,  -- the id of the exercise or question; for an exam, its length
    score REAL NOT NULL,  -- 1 or 0; for an exam, the share right
    paper TEXT NOT NULL  -- the same for all rows of one exam, and empty elsewhere
)"""
NO_WORKSPACE = (
    "No progress is kept here, because this folder is not inside a workspace. "
    "`bdlearn start` makes one and opens it."
)


class Event(NamedTuple):
    at: float
    kind: Literal["exercise", "question", "exam"]
    item: str
    score: float
    paper: str = ""


class StoreError(BdlearnError):
    """Progress cannot be read or written. Whatever is in the file stays there."""


class Store:
    """No connection stays open, so nothing is left to close when a kernel dies or the folder moves."""

    def __init__(self, root: Path) -> None:
        self.path = root / workspace.STATE_FOLDER / FILE_NAME

    @classmethod
    def here(cls) -> "Store | None":
        try:
            root = workspace.find()
        except OSError:  # the current folder was deleted
            return None
        return cls(root) if root else None

    def add(self, events: Sequence[Event]) -> None:
        """Write all of them or none. A paper's rows replace those saved for it before."""
        with self._transaction("IMMEDIATE") as database:
            if not self._is_set_up(database):
                database.execute(SCHEMA)
                database.execute(f"PRAGMA user_version = {FORMAT}")
            database.executemany(
                "DELETE FROM events WHERE paper = ?", {(e.paper,) for e in events if e.paper}
            )
            database.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", events)

    def events(self) -> list[Event]:
        """Oldest first. A paper that is still being sat is dated at its deadline, and is left out till then."""
        if not os.path.lexists(self.path):
            return []
        with self._transaction("DEFERRED") as database:
            if not self._is_set_up(database):
                return []
            query = "SELECT * FROM events WHERE paper = '' OR at <= ? ORDER BY at, rowid"
            events = [Event(*row) for row in database.execute(query, [time.time()])]
            if not all(
                isinstance(e.at, float) and isinstance(e.score, float) and 0 < e.at < 1e11 for e in events
            ):
                raise sqlite3.DatabaseError("it holds an impossible date or score")
            return events

    def read_only_notice(self) -> str:
        """Why nothing new can be saved, or an empty string. SQLite needs the folder too, for its journal."""
        if all(os.access(path, os.W_OK) for path in (self.path, self.path.parent) if path.exists()):
            return ""
        return (
            f"New progress is not being saved: {self.path} or its folder is read-only. "
            "Make both writable, or copy the workspace to a place where you can write."
        )

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[sqlite3.Connection]:
        # The default journal, unlike WAL, is safe on network drives and leaves one file to move.
        try:
            with closing(sqlite3.connect(self.path, timeout=LOCK_WAIT, isolation_level=None)) as database:
                database.execute(f"BEGIN {mode}")
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, UnicodeDecodeError) as error:  # the latter from a garbled table definition
            raise StoreError(self._explain(error)) from None

    def _is_set_up(self, database: sqlite3.Connection) -> bool:
        """False for a new, empty file. Any other file that is not ours and whole is refused."""
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise StoreError(
                f"{self.path} was written by a newer bdlearn (format {version}; this one reads {FORMAT}). "
                "It is left as it is, and nothing new is saved until you upgrade bdlearn."
            )
        if version == 0 and not database.execute("SELECT 1 FROM sqlite_master").fetchall():
            return False
        # Writing to a damaged file could overwrite what a recovery tool would still find in it.
        if version != FORMAT or database.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise sqlite3.DatabaseError("its contents are not as bdlearn wrote them")
        return True

    def _explain(self, error: Exception) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            return f"Progress cannot be read or saved while another program has {self.path} locked. Close it."
        if code in (
            sqlite3.SQLITE_READONLY,
            sqlite3.SQLITE_CANTOPEN,
            sqlite3.SQLITE_FULL,
            sqlite3.SQLITE_IOERR,
        ):
            return self.read_only_notice() or f"Progress cannot be kept in {self.path}: {error}."
        return (
            f"{self.path} is damaged ({error}), so progress cannot be kept. The file is never discarded. "
            "Put back a copy from a backup, or rename it to start afresh."
        )


def save(events: Sequence[Event]) -> str:
    """Keep these if there is a workspace. Returns what went wrong, if anything: study goes on regardless."""
    try:
        if store := Store.here():
            store.add(events)
    except (StoreError, OSError) as error:
        return str(error)
    return ""


def history() -> list[Event]:
    """The current workspace's events. Without one, the error says why nothing is kept."""
    if store := Store.here():
        return store.events()
    raise StoreError(NO_WORKSPACE)


_already_said: set[str] = set()


def save_verdict(exercise_id: str, passed: bool) -> None:
    event = Event(time.time(), "exercise", exercise_id, passed)

    def write() -> None:
        if (problem := save([event])) and problem not in _already_said:
            _already_said.add(problem)
            print(f"Your checks still work. {problem}", file=sys.stderr)

    # The record is normally on disk before the verdict shows. On a slow or locked disk it follows later.
    writer = threading.Thread(target=write)
    writer.start()
    writer.join(CHECK_WAIT)
