"""Fingerprint a file, and write one so that a crash cannot leave half of it."""

import hashlib
import os
from pathlib import Path

from bdlearn.support.errors import BdlearnError


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def write_whole(path: Path, content: bytes) -> None:
    """Write all of it or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except PermissionError:
        raise BdlearnError(
            f"{path} cannot be written. If it is open in a spreadsheet, close it and run again."
        ) from None
    finally:
        draft.unlink(missing_ok=True)
