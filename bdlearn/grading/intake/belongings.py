"""The data and helper files that go into a notebook's folder when it is run."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from bdlearn.grading.intake.platforms import HandIn
from bdlearn.support.errors import BdlearnError

MAX_BYTES = 100_000_000  # of one student's files together, and again of an assignment's
MAX_FILES = 500
LIMITS = f"the limit of {MAX_FILES} files and {MAX_BYTES // 10**6} MB"
COPY_NUMBER = re.compile(r"( ?\(\d{1,2}\)|-\d{1,2})(?=\.\w+$)")  # from a browser or Colab, and from Canvas
UNUSABLE = re.compile(r"[\x00-\x1f:\\]|[^/]{200}|.{900}|(^|/)\.{0,2}(/|$)")


def likeness(name: str) -> str:
    """Windows and macOS ignore letter case, and platforms change the spaces in a name."""
    return re.sub(r"[ +]", "_", name.casefold())


def without_copy_number(name: str) -> str:
    return COPY_NUMBER.sub("", name)


def readable_files(hand_ins: Sequence[HandIn]) -> list[HandIn]:
    files = [each for each in hand_ins if not each.file.is_notebook and not each.file.refusal]
    return [each for each in files if not UNUSABLE.search(each.name)]


def belongings(notebook: HandIn, others: Sequence[HandIn]) -> tuple[dict[str, bytes], list[str]]:
    """A student's files by their path from the notebook, and the names of those that are left out.

    Of two with one name, that of the notebook's own attempt wins, and then the later one.
    """
    folder = PurePosixPath(notebook.name).parent
    by_path: dict[str, HandIn] = {}
    for other in sorted(others, key=lambda other: (other.attempt == notebook.attempt, other.attempt)):
        path = PurePosixPath(other.name)
        by_path[str(path.relative_to(folder) if path.is_relative_to(folder) else path)] = other
    files: dict[str, bytes] = {}
    left_out: list[str] = []
    room = MAX_BYTES
    text = notebook.file.read().decode(errors="replace")
    named = {name for name in list(by_path)[: 20 * MAX_FILES] if PurePosixPath(name).stem in text}
    for name in sorted(by_path, key=lambda name: name not in named):
        content = None
        if len(files) + len(left_out) < MAX_FILES and room > -MAX_BYTES:  # so much is read at the most
            with suppress(BdlearnError):
                content = by_path[name].file.read()
                room -= len(content)
        if content is None or sum(map(len, files.values())) + len(content) > MAX_BYTES:
            left_out.append(name)
        else:
            files[name] = content
    return files, left_out


def laid_out(own: Mapping[str, bytes], instructors: Mapping[str, bytes]) -> dict[str, bytes]:
    """What the notebook's folder holds. The instructor's copy beats a student's of the same name."""
    # `mine-2.py` is the latest upload of what the notebook imports as `mine`.
    files = {without_copy_number(name): own[name] for name in sorted(own)} | dict(own)
    taken = {likeness(PurePosixPath(name).name) for name in instructors}
    kept = {name: files[name] for name in files if likeness(PurePosixPath(name).name) not in taken}
    return dict(instructors) | kept
