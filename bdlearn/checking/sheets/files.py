"""The data and helper files that lie beside a solutions notebook, and which of them students get."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from urllib.parse import unquote


def files_in(folder: Path) -> list[str]:
    """Every file that a notebook there could use, by its path from the folder."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(
        path.as_posix()
        for path in paths
        if path.suffix != ".ipynb" and not any(part.startswith((".", "__pycache__")) for part in path.parts)
    )


def module_names(files: Iterable[str]) -> set[str]:
    """The names by which a notebook beside these files can import them."""
    return {name.partition("/")[0].removesuffix(".py") for name in files if name.endswith(".py")}


@contextmanager
def working_in(folder: Path, files: list[str]) -> Iterator[None]:
    """Let code open and import the folder's files, as a notebook in that folder can."""
    modules = module_names(files) - sys.modules.keys()
    sys.path.insert(0, str(folder))
    try:
        with chdir(folder):
            yield
    finally:
        sys.path.remove(str(folder))
        if modules:  # another course may have a `helpers.py` of its own
            for name in [name for name in sys.modules if name.partition(".")[0] in modules]:
                del sys.modules[name]


def files_for_students(folder: Path, files: list[str], handout: str, removed: str) -> list[str]:
    """The files that the text of the `handout` names, and those that its helper modules name in turn.

    A whole folder can be named too. It then goes without the files that only the `removed` code names.
    """
    chosen: list[str] = []
    text = unquote(handout)
    while more := [name for name in files if name not in chosen and _is_wanted(name, text, removed)]:
        chosen += more
        for name in more:
            if name.endswith(".py"):
                text += "\n" + (folder / name).read_text(encoding="utf-8", errors="replace")
    return sorted(chosen)


def _is_wanted(name: str, text: str, removed: str) -> bool:
    return _is_named(name, text) or (_folder_is_named(name, text) and not _is_named(name, removed))


def _is_named(name: str, text: str) -> bool:
    parts = name.split("/")
    if name.endswith(".py"):
        module = re.escape(parts[0].removesuffix(".py"))
        if re.search(rf"^\s*(from +|import +([\w. ]+, *)*){module}\b", text, re.MULTILINE):
            return True
    if parts[-1] not in text:
        return False
    in_pieces = len(parts) > 1 and all(re.search(rf"""["']{re.escape(part)}/?["']""", text) for part in parts)
    return in_pieces or bool(re.search(rf"(?<![\w./-])(\./)?{re.escape(name)}(?!\.?\w)", text))


def _folder_is_named(name: str, text: str) -> bool:
    """As in `"data/"`, `"data/*.csv"`, `f"data/{year}.csv"` or `Path("data")`."""
    for folder in Path(name).parents[:-1]:
        path = rf"(\./)?{re.escape(folder.as_posix())}"
        with_a_slash = rf"""["'`]{path}/(["'`]|[\w-]*[*{{])"""
        as_an_argument = rf"""(Path|join|listdir|scandir|walk)\(\s*["']{path}["']"""
        if re.search(f"{with_a_slash}|{as_an_argument}", text):
            return True
    return False
