"""What the learner has done, as raw events and papers in one SQLite file. The rest is derived from them."""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bdlearn.study.records import Event, Paper
from bdlearn.support import workspace
from bdlearn.support.errors import BdlearnError

FORMAT = 1  # kept in the file as SQLite's `user_version`
FILE_NAME = "progress.sqlite"
NAME_OUTSIDE_A_WORKSPACE = "bdlearn-progress.sqlite"
LOCK_WAIT = 10.0  # seconds that one notebook waits for another to finish writing
CHECK_WAIT = 0.2  # seconds that a verdict is held back for its record
CANNOT_WRITE = {sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}
SCHEMA = """CREATE TABLE events (
    at REAL NOT NULL,  -- seconds since 1970, UTC
    kind TEXT NOT NULL,  -- exercise, question or exam
    item TEXT NOT NULL,  -- the id of the exercise or question; for an exam, its length
    score REAL NOT NULL,  -- 1 or 0; for an exam, the share right
    paper TEXT NOT NULL  -- the same for all rows of one exam, and empty elsewhere
)"""
# The first exam adds this table. A file without it is whole.
PAPERS_SCHEMA = """CREATE TABLE IF NOT EXISTS papers (
    id TEXT PRIMARY KEY,
    open_until REAL NOT NULL,  -- its deadline, or 0 once it is handed in
    content TEXT NOT NULL  -- a records.Paper, as JSON
)"""
NO_WORKSPACE = (
    "No progress is kept here, because this folder is not inside a workspace. "
    "`bdlearn start` makes one and opens it. Or name a folder for it, such as one on your Drive: "
    '`from bdlearn import keep_progress; keep_progress("a folder")`'
)

_named_folder: Path | None = None


class StoreError(BdlearnError):
    """Progress cannot be read or written. Whatever is in the file stays there."""


@dataclass(frozen=True)
class Store:
    """No connection stays open, so nothing is left to close when a kernel dies or the folder moves."""

    folder: Path  # a workspace, or any folder that the learner names

    @property
    def path(self) -> Path:
        state = self.folder / workspace.STATE_FOLDER
        outside = self.folder / NAME_OUTSIDE_A_WORKSPACE
        return state / FILE_NAME if state.is_dir() and not outside.exists() else outside

    @classmethod
    def here(cls) -> "Store | None":
        try:
            root = _named_folder or workspace.find()
        except OSError:  # the current folder was deleted
            return None
        return cls(root) if root else None

    @classmethod
    def at(cls, folder: Path) -> "Store | None":
        """The progress that `keep_progress` put in `folder`, or else that of the workspace around it."""
        if cls(folder).path.exists():
            return cls(folder.resolve())
        root = workspace.find(folder) if folder.exists() else None
        return cls(root) if root else None

    def add(self, events: Sequence[Event]) -> None:
        """Write all of them or none."""
        with self._writing() as database:
            database.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", events)

    def keep(self, paper: Paper) -> None:
        """Store a paper and its events, after adding to it whatever another notebook has stored."""
        with self._writing() as database:
            database.execute(PAPERS_SCHEMA)
            stored = database.execute("SELECT content FROM papers WHERE id = ?", [paper.id]).fetchall()
            for (content,) in stored:
                paper.catch_up_with(_read_paper(content))
            row = [paper.id, 0 if paper.handed_in else paper.deadline, paper.to_json()]
            database.execute(
                "INSERT INTO papers VALUES (?, ?, ?) ON CONFLICT (id) "
                "DO UPDATE SET open_until = excluded.open_until, content = excluded.content",
                row,
            )
            database.execute("DELETE FROM events WHERE paper = ?", [paper.id])
            database.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", paper.events())

    def papers(self) -> list[Paper]:
        """In the order that they were set."""
        if not os.path.lexists(self.path):
            return []
        with self._transaction("DEFERRED") as database:
            if not (self._is_set_up(database) and _has_papers(database)):
                return []
            rows = database.execute("SELECT content FROM papers ORDER BY rowid").fetchall()
            return [_read_paper(content) for (content,) in rows]

    def events(self) -> list[Event]:
        """Oldest first. Those of a paper that is still being sat are left out, as they would give its key away."""
        if not os.path.lexists(self.path):
            return []
        with self._transaction("DEFERRED") as database:
            if not self._is_set_up(database):
                return []
            query = "SELECT * FROM events WHERE (paper = '' OR at <= :now)"
            if _has_papers(database):
                query += " AND paper NOT IN (SELECT id FROM papers WHERE open_until > :now)"
            query += " ORDER BY at, rowid"
            events = [Event(*row) for row in database.execute(query, {"now": time.time()})]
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
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("IMMEDIATE") as database:
            if not self._is_set_up(database):
                database.execute(SCHEMA)
                database.execute(f"PRAGMA user_version = {FORMAT}")
            yield database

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
        if code in CANNOT_WRITE:
            return self.read_only_notice() or f"Progress cannot be kept in {self.path}: {error}."
        return (
            f"{self.path} is damaged ({error}), so progress cannot be kept. The file is never discarded. "
            "Put back a copy from a backup, or rename it to start afresh."
        )


def _has_papers(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'papers'").fetchall())


def _read_paper(content: str) -> Paper:
    try:
        return Paper.from_json(content)
    except (ValueError, KeyError, TypeError):
        raise sqlite3.DatabaseError("it holds an exam paper that cannot be read") from None


def keep_in(folder: str | Path) -> Store:
    """From now on, keep this kernel's progress in `folder`."""
    global _named_folder
    path = Path(folder).expanduser().resolve()
    try:
        # Not its parents: on a Drive that is not mounted, they would be made on a disk that is soon wiped.
        path.mkdir(exist_ok=True)
    except FileNotFoundError:
        raise BdlearnError(
            f"There is no folder {path.parent}. Check its spelling and, if it is on your Drive, mount that first."
        ) from None
    except OSError as error:
        raise BdlearnError(f"{path} cannot be used as a folder: {error.strerror}.") from None
    Store(path).add([])  # says now if it cannot be written
    _named_folder = path
    return Store(path)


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
