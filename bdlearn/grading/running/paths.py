"""Let a notebook find its files, also by a path from the student's own machine or from Colab.

Nothing here grants anything. A path is only tried a second time, inside the scratch folder, after it has failed.
"""

import builtins
import io
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from bdlearn.grading.intake.belongings import likeness, without_copy_number
from bdlearn.support.files import digest

ANOTHER_MACHINE = re.compile(r"[A-Za-z]:([\\/]|$)|~|/(content|kaggle|Users|home|mnt|Volumes)(/|$)")


class Finder:
    def __init__(self, scratch: Path, files: list[str], home: str | None) -> None:
        """`home` is the notebook's own folder, when a student checks it on their own machine."""
        self.scratch, self.home = scratch, home
        self.written: dict[str, Path] = {}
        self.by_name: dict[str, list[PurePosixPath]] = defaultdict(list)
        paths = {path for name in files for path in [PurePosixPath(name), *PurePosixPath(name).parents[:-1]]}
        for path in sorted(paths):
            self.by_name[likeness(path.name)].append(path)

    def find(self, wanted: Any, for_writing: bool = False) -> Path | None:
        text = os.fspath(wanted) if isinstance(wanted, str | os.PathLike) else None
        if not isinstance(text, str) or "-packages" in text or text.startswith((sys.prefix, sys.base_prefix)):
            return None
        parts = re.split(r"[\\/]+", text.rstrip("\\/"))
        is_foreign = bool(ANOTHER_MACHINE.match(text))
        if for_writing and is_foreign:
            self.written[text] = self.scratch / f"{digest(text.encode())[:8]}-{parts[-1]}"
        if for_writing or text in self.written:
            return self.written.get(text)
        if self.home and os.access(at_home := Path(self.home, text), os.F_OK):
            return at_home
        for name in (parts[-1], without_copy_number(parts[-1])):
            if namesakes := self.by_name.get(likeness(name)):
                return self.scratch / max(namesakes, key=lambda path: _shared_ending(path.parts, parts))
        is_a_folder = not re.search(r"\.\w{1,8}$", text)
        return self.scratch if is_foreign and is_a_folder else None

    def install(self) -> None:
        folders = {self.scratch / path.parent for paths in self.by_name.values() for path in paths}
        sys.path += [self.home] if self.home else sorted(map(str, folders))  # for `sys.path.append("../src")`
        vars(builtins)["open"] = vars(io)["open"] = self._forgiving(io.open, opens=True)
        for name in ("stat", "lstat", "listdir", "scandir"):
            setattr(os, name, self._forgiving(getattr(os, name)))
        for name in ("loadtxt", "genfromtxt"):  # these hold on to the `open` that they were imported with
            setattr(np, name, self._forgiving(getattr(np, name)))
        vars(os)["chdir"] = self._within_scratch(os.chdir)

    def _forgiving(self, function: Callable[..., Any], opens: bool = False) -> Callable[..., Any]:
        @wraps(function)
        def forgiving(*arguments: Any, **options: Any) -> Any:
            try:
                return function(*arguments, **options)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                mode = [*arguments[1:], options.get("mode", "r")][0] if opens else "r"
                found = self.find(arguments[0], for_writing="r" not in mode) if arguments else None
                if found is None:
                    raise
            return function(str(found), *arguments[1:], **options)

        return forgiving

    def _within_scratch(self, change_folder: Callable[[Any], None]) -> Callable[[Any], None]:
        def chdir(path: Any) -> None:
            with suppress(OSError):
                if Path(path).resolve().is_relative_to(self.scratch):
                    change_folder(path)

        return chdir


def _shared_ending(ours: tuple[str, ...], theirs: list[str]) -> tuple[int, int]:
    """How many names agree at the end of both paths. Between equals, the shorter path wins."""
    backwards = [[likeness(name) for name in reversed(names)] for names in (ours, theirs)]
    return len(os.path.commonprefix(backwards)), -len(ours)
