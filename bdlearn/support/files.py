"""Write a file so that a crash cannot leave half of it."""

from pathlib import Path

from bdlearn.support.errors import BdlearnError


def write_whole(path: Path, content: bytes) -> None:
    """Write all of it or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except PermissionError:
        raise BdlearnError(
            f"{path} cannot be written. If it is open in a spreadsheet, close it and run again."
        ) from None
    finally:
        draft.unlink(missing_ok=True)
