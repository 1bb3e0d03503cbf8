"""The output folder. It remembers what it wrote, so that it never replaces or removes anything else."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bdlearn.grading.intake.sources import STATE_FOLDER
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest, write_whole

OUR_NAMES = (
    *("gradebook.csv", "report.html", "marking.html", "feedback", "upload.*", "upload-provisional.*"),
    *("changes.csv", "feedback.zip", "feedback-provisional.zip"),
)


class Output:
    def __init__(self, root: Path) -> None:
        self.root, self.state = root, root / STATE_FOLDER
        if root.exists() and not root.is_dir():
            raise BdlearnError(f"{root} is a file. --out needs a folder.")
        if not self.state.is_dir() and (theirs := [path for name in OUR_NAMES for path in root.glob(name)]):
            raise BdlearnError(
                f"{root} already holds {theirs[0].name}, which bdlearn did not write. Choose another --out."
            )
        self._journal = self.state / "written.jsonl"
        self._written: dict[str, set[str]] = {}  # the digests that each file may have if nobody has edited it
        self._current: dict[str, str] = {}
        self.set_aside: list[str] = []
        self.removed: list[str] = []

    @contextmanager
    def locked(self, *, briefly: bool = False) -> Iterator[None]:
        """One grader at a time. The system frees the lock of one that was killed.

        A run that finds the lock taken is refused, unless it is held `briefly`: then it waits at the gate.
        """
        new_folders = [folder for folder in (self.state, self.root) if not folder.exists()]
        self.state.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.state / "gate") as gate:
                lock = FileLock(self.state / "lock").acquire(timeout=0)
                closed_gate = gate.acquire() if briefly else nullcontext()
        except Timeout:
            raise BdlearnError(
                f"Another grading run is writing to {self.root}. Wait for it to end."
            ) from None
        try:
            with closed_gate, lock:
                self._read_journal()
                yield
        except BdlearnError:
            for folder in new_folders:  # a refused run leaves nothing behind
                with suppress(OSError):
                    (folder / "lock").unlink(missing_ok=True)
                    (folder / "gate").unlink(missing_ok=True)
                    folder.rmdir()
            raise

    def _read_journal(self) -> None:
        with suppress(FileNotFoundError):
            for line in self._journal.read_bytes().splitlines():
                with suppress(ValueError):  # a line cut short by a crash
                    name, fingerprint = json.loads(line)
                    self._written.setdefault(name, set()).add(fingerprint)

    def remember(self, key: str, value: Any) -> None:
        write_whole(self.state / "results" / f"{key}.json", json.dumps(value, default=vars).encode())

    def recall(self, key: str) -> Any:
        """What an earlier run worked out, or None. It can always be worked out again."""
        try:
            return json.loads((self.state / "results" / f"{key}.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def _path(self, name: str) -> Path:
        return self.root / os.fsdecode(name.encode())  # UTF-8 whatever the locale, as the report's links are

    def write(self, name: str, content: bytes) -> None:
        path, fingerprint = self._path(name), digest(content)
        self._current[name] = fingerprint
        if path.is_file() and path.read_bytes() == content:
            return
        self._save_edits(name)
        with self._journal.open("a", encoding="ascii") as journal:  # first, in case of Ctrl-C in between
            print(json.dumps([name, fingerprint]), file=journal)
        write_whole(path, content)

    def keep_only(self, names: Iterable[str]) -> None:
        """Remove what earlier runs wrote and this one will not, such as an upload file that is out of date."""
        for name in sorted(self._written.keys() - set(names)):
            self._save_edits(name)
            self._path(name).unlink(missing_ok=True)
            self.removed.append(name)

    def finish(self) -> None:
        untouched = self._written.keys() - self._current.keys() - set(self.removed)
        entries = [*self._current.items(), *((name, f) for name in untouched for f in self._written[name])]
        write_whole(self._journal, "".join(f"{json.dumps(entry)}\n" for entry in entries).encode())

    def _save_edits(self, name: str) -> None:
        path = self._path(name)
        if path.is_file() and digest(path.read_bytes()) not in self._written.get(name, ()):
            free = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
            self.set_aside.append(path.rename(next(other for other in free if not other.exists())).name)
