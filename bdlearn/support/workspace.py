"""The learner's own folder: copies of the notebooks, which upgrades refresh but never overwrite once edited."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from bdlearn.support import course
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole
from bdlearn.support.notebooks import read_cells

STATE_FOLDER = ".bdlearn"  # its presence is what makes a folder a workspace
DEFAULT_NAME = "bdlearn-workspace"
FOLDERS = ("notebooks", "exercises")


@dataclass
class Changes:
    added: list[Path] = field(default_factory=list)
    refreshed: list[Path] = field(default_factory=list)
    set_beside: list[Path] = field(default_factory=list)  # new versions of notebooks that the learner edited
    repaired: list[str] = field(default_factory=list)  # for each broken notebook, what was done


def find(start: Path | None = None) -> Path | None:
    """The workspace that holds `start`, or the current folder."""
    here = (start or Path.cwd()).resolve()
    return next((folder for folder in [here, *here.parents] if (folder / STATE_FOLDER).is_dir()), None)


def default() -> Path:
    return find() or Path.home() / DEFAULT_NAME


def prepare(root: Path, source: Path = course.ROOT) -> Changes:
    """Make the workspace, or bring it up to date."""
    if (root / "solutions").is_dir() and (root / "course.toml").is_file():
        raise BdlearnError(f"{root} holds a course's own source. Choose another folder for your workspace.")
    (root / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
    # Each line is the digest of a notebook once handed out here. Losing the file only makes us more careful.
    record = root / STATE_FOLDER / "handed-out.txt"
    known = set(record.read_text(encoding="ascii", errors="ignore").split()) if record.exists() else set()
    changes = Changes()
    for folder in FOLDERS:
        (root / folder).mkdir(exist_ok=True)
        for shipped in sorted((source / folder).glob("*.ipynb")):
            content = shipped.read_bytes()
            _hand_out(content, root / folder / shipped.name, known, changes)
            known.add(_digest(content))
    write_whole(record, "\n".join(sorted(known)).encode())
    return changes


def _hand_out(content: bytes, target: Path, known: set[str], changes: Changes) -> None:
    if not target.exists():
        write_whole(target, content)
        changes.added.append(target)
        return
    if not _is_whole(target):
        changes.repaired.append(_repair(target, content))
    theirs, ours = _digest(target.read_bytes()), _digest(content)
    if theirs == ours:
        return
    if theirs in known:
        write_whole(target, content)
        changes.refreshed.append(target)
    elif ours not in known:
        beside = _unused(target.with_stem(f"{target.stem}_new"))
        write_whole(beside, content)
        changes.set_beside.append(beside)


def _is_whole(notebook: Path) -> bool:
    try:
        read_cells(notebook.read_bytes())
    except BdlearnError:
        return False
    return True


def _repair(target: Path, clean: bytes) -> str:
    """Replace an empty or half-written notebook, keep whatever it held, and say what was done."""
    remains = target.read_bytes()
    if remains.strip(b"\0 \t\r\n"):
        kept = _unused(target.with_name(f"{target.stem}_damaged.txt"))
        write_whole(kept, remains)
        found = f"{target} was damaged, and what it held is kept in {kept.name}."
    else:
        found = f"{target} was empty."
    # Jupyter leaves the first behind when a save is cut short, and writes the second on a save by hand.
    backups = [
        target.with_name(f".~{target.name}"),
        target.parent / ".ipynb_checkpoints" / f"{target.stem}-checkpoint.ipynb",
    ]
    for backup in backups:
        if backup.is_file() and _is_whole(backup):
            write_whole(target, backup.read_bytes())
            return f"{found} Jupyter's last whole copy is now in its place, and may lack your latest answers."
    write_whole(target, clean)
    return f"{found} A clean copy is now in its place."


def _unused(wanted: Path) -> Path:
    path, number = wanted, 1
    while path.exists():
        number += 1
        path = wanted.with_stem(f"{wanted.stem}{number}")
    return path


def _digest(notebook: bytes) -> str:
    """Covers what was typed or pasted and not what was printed, so running a notebook is no edit."""
    written: list[object] = []
    for cell in read_cells(notebook):
        if cell.source.strip():
            written.append((cell.type, cell.source))
        if cell.attachments:
            written.append(cell.attachments)
    return hashlib.sha256(json.dumps(written, sort_keys=True).encode()).hexdigest()
