"""List the files in a folder or a zip. Nothing is unpacked to disk, and a file is read only when asked for."""

import io
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from bdlearn.support.errors import BdlearnError

STATE_FOLDER = ".bdlearn-grading"  # marks an output folder, which may lie among the submissions
MAX_FILE_BYTES = 100_000_000
MAX_FILES = 200_000  # in one zip
NOTEBOOK_SUFFIX = re.compile(r"\.ipynb(\.txt|\.json)?$", re.IGNORECASE)  # browsers add the second
CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
    OSError,
)


@dataclass(frozen=True)
class File:
    path: str  # from the top of the folder or zip; a folder's own entry ends in "/"
    read: Callable[[], bytes] = bytes  # raises BdlearnError
    refusal: str = ""  # why it will not be read
    size: int = 0  # as a zip declares it

    @property
    def is_notebook(self) -> bool:
        return bool(NOTEBOOK_SUFFIX.search(self.path))


def list_files(source: Path, open_zips: ExitStack, skip: Collection[Path] = ()) -> list[File]:
    """Everything in `source`, in name order, with the zips that students handed in opened too."""
    if not source.exists():
        raise BdlearnError(f"{source} does not exist.")
    open_zips.callback(_contents.cache_clear)
    if source.is_dir():
        files = list(_folder_files(source, "", skip))
    elif NOTEBOOK_SUFFIX.search(source.name):
        files = [_disk_file(source, _tidy(os.fsencode(source.name)))]
    else:
        try:
            files = list(_zip_files(open_zips.enter_context(zipfile.ZipFile(source))))
        except ZIP_ERRORS as error:
            raise BdlearnError(
                f"{source} is not a notebook, a folder or a whole zip ({error}). Was the download cut short?"
            ) from None
    return sorted((inner for file in files for inner in _opened(file)), key=lambda file: file.path)


def _is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith((".", "~$"))


def _tidy(name: bytes) -> str:
    # macOS stores é as two characters, and a name on Linux need not be text at all.
    return unicodedata.normalize("NFC", name.decode(errors="backslashreplace"))


def _too_large(size: int) -> str:
    limit = f"the limit is {MAX_FILE_BYTES // 10**6} MB"
    return f"It holds {size // 10**6:,} MB, and {limit}." if size > MAX_FILE_BYTES else ""


def _folder_files(folder: Path, prefix: str, skip: Collection[Path]) -> Iterator[File]:
    try:
        children = [child for child in folder.iterdir() if not _is_clutter(child.name) and child not in skip]
    except OSError as error:
        yield File(prefix, refusal=f"The folder cannot be opened: {error.strerror}.")
        return
    if prefix and not any(folder in path.parents for path in skip):
        yield File(prefix)
    for child in children:
        path = prefix + _tidy(os.fsencode(child.name))
        if child.is_symlink():
            # It could point at a classmate's notebook, or at the solutions.
            if child.is_dir() and not prefix:
                yield File(f"{path}/", refusal="It is a link to another folder. Put a copy in its place.")
            elif NOTEBOOK_SUFFIX.search(path) or path.lower().endswith(".zip"):
                yield File(path, refusal="It is a link to another file, and links are not followed.")
        elif child.is_file():
            yield _disk_file(child, path)
        elif child.is_dir() and not os.path.isdir(child / STATE_FOLDER):  # noqa: PTH112 (never raises)
            yield from _folder_files(child, f"{path}/", skip)


def _disk_file(location: Path, path: str) -> File:
    def read() -> bytes:
        try:
            if refusal := _too_large(location.stat().st_size):
                raise BdlearnError(refusal)
            return location.read_bytes()
        except OSError as error:
            raise BdlearnError(f"The file cannot be opened: {error.strerror}.") from None

    return File(path, read)


def _zip_files(archive: zipfile.ZipFile) -> Iterator[File]:
    if len(archive.infolist()) > MAX_FILES:
        raise zipfile.BadZipFile(f"it lists more than {MAX_FILES:,} files")
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        if not entry.flag_bits & 0x800:
            with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
                name = name.encode("cp437").decode()
        parts = [part for part in name.split("/") if part not in ("", ".", "..")]
        path = _tidy("/".join(parts).encode()) + ("/" if name.endswith("/") else "")
        if not parts or any(map(_is_clutter, parts)):
            continue
        if "../" in name or re.match(r"/|[A-Za-z]:/", name):
            yield File(path, refusal=f"Its name in the zip, {name}, points outside the zip.")
        else:
            yield File(path, partial(_unzip, archive, entry), size=entry.file_size)


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if refusal := _too_large(entry.file_size):
        raise BdlearnError(refusal)
    if entry.flag_bits & 1:
        raise BdlearnError("It is locked with a password.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods without a bound, whatever size the zip declares.
        raise BdlearnError("It is packed by an unusual method. Unpack the zip and grade the folder.")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except ZIP_ERRORS as error:
        raise BdlearnError(f"The zip is damaged at this file ({error}).") from None


@lru_cache(maxsize=2)  # a zip and one inside it, so that neither is opened again for every file
def _contents(file: File) -> list[File]:
    try:
        return list(_zip_files(zipfile.ZipFile(io.BytesIO(file.read()))))
    except ZIP_ERRORS as error:
        raise BdlearnError(f"It is not a whole zip ({error}).") from None


def _is_zip(file: File) -> bool:
    return not file.refusal and file.path.lower().endswith(".zip")


def _opened(file: File, *, is_inner: bool = False) -> list[File]:
    """The file or, if it is a zip, what it holds. It may be a download, so the zips in it are opened too."""
    if not _is_zip(file):
        return [file]

    def read(position: int) -> bytes:
        return _contents(file)[position].read()

    try:
        files = [
            replace(inner, path=f"{file.path}/{inner.path}", read=partial(read, position))
            for position, inner in enumerate(_contents(file))
        ]
    except BdlearnError as error:
        return [File(file.path, refusal=str(error))]
    # Zips hardly shrink when zipped again, so honest ones stay within the limit together.
    if not is_inner and sum(inner.size for inner in files if _is_zip(inner)) <= MAX_FILE_BYTES:
        files = [innermost for inner in files for innermost in _opened(inner, is_inner=True)]
    return files or [file]
