"""Tell from a file's name who handed it in, as each learning platform spells that."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from bdlearn.grading.intake.sources import NOTEBOOK_SUFFIX, File
from bdlearn.support.errors import BdlearnError

# Each pattern may start at any folder level, so a download can be unpacked into a folder of its own.
MOODLE = re.compile(
    r"(?:^|/)(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.*)", re.DOTALL
)
BLACKBOARD = re.compile(
    r"(?:^|/)(?P<head>[^/]+_[^/]+)_attempt_(?P<when>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt$)", re.DOTALL
)
BRIGHTSPACE = re.compile(
    r"(?:^|/)(?P<id>\d+)-\d+ - (?P<name>[^/]+?) - (?P<when>(?:(?! - )[^/])*?\d{4}[^/]*?)(?: - |/)(?P<file>.*)",
    re.DOTALL,
)
# The id and what follows it. A look-ahead, because a group called `team_3` offers more than one reading.
CANVAS = re.compile(
    r"(?:(?<=_)|^(?=anon_))(?=(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:[1-9]\d{2,}_(?P<file>.+)|(?P<page>(?:text|link)\.html)$))"
)
GRADESCOPE_INDEX = "submission_metadata.yml"
WRAPPERS = {"submissions", "submitted"}
# In a flat folder, these are a student's work in the wrong form. Other loose files belong to nobody.
MISTAKEN_FOR_NOTEBOOK = {
    ".pdf",
    ".html",
    ".htm",
    ".py",
    ".doc",
    ".docx",
    ".odt",
    ".zip",
    ".rar",
    ".7z",
    ".gz",
}


@dataclass(frozen=True)
class Sender:
    id: str
    name: str = ""
    platform: str = ""  # none: the id is the name of a file or a folder
    email: str = ""


@dataclass(frozen=True)
class HandIn:
    file: File
    senders: tuple[Sender, ...]  # several for a group, none for a file that belongs to nobody
    name: str  # of the file, as the student knows it
    attempt: str = ""  # when it was handed in, if known; later attempts sort later
    late: bool | None = None


def identify(source: Path, files: list[File], known_ids: Collection[str] = ()) -> list[HandIn]:
    """Give every file its sender. `known_ids`, from the roster, settle names that read in two ways."""
    found: list[HandIn] = []
    for platform in (_gradescope, _moodle, _blackboard, _brightspace, _canvas):
        named = list(platform(files, known_ids))
        taken = {hand_in.file.path for hand_in in named}
        found += named
        files = [file for file in files if file.path not in taken]
    if not found:
        return list(_by_position(files, _wrapper(source, files)))
    # Beside a download, only a notebook that was added by hand is somebody's work.
    top = _shared_folder([hand_in.file for hand_in in found] + [f for f in files if f.is_notebook])
    return found + list(_by_position([file for file in files if file.is_notebook or file.refusal], top))


def _moodle(files: list[File], known_ids: Collection[str]) -> Iterator[HandIn]:
    for file in files:
        if match := MOODLE.search(file.path):
            yield HandIn(
                file, (Sender(match["id"] or match["name"], match["name"], "Moodle"),), match["file"]
            )


def _blackboard(files: list[File], known_ids: Collection[str]) -> Iterator[HandIn]:
    matches = [(file, match) for file in files if (match := BLACKBOARD.search(file.path))]
    # `head` is the assignment and the username, and either may hold underscores. The receipt tells which.
    receipts = {match["head"]: _receipt(file) for file, match in matches if not match["file"]}
    title = os.path.commonprefix([match["head"].split("_")[:-1] for _, match in matches])
    for file, match in matches:
        fields = match["head"].split("_")
        endings = ["_".join(fields[start:]) for start in range(1, len(fields))]
        username = next((ending for ending in endings if ending in known_ids), endings[len(title) - 1])
        sender = receipts.get(match["head"]) or Sender(username, "", "Blackboard")
        day, time = match["when"][:10], match["when"][11:].replace("-", ":")
        yield HandIn(file, (sender,), match["file"] or "", f"{day} {time}")


def _receipt(file: File) -> Sender | None:
    with suppress(BdlearnError):
        text = file.read()[:1000].decode("utf-8-sig", errors="replace")
        if match := re.match(r"[^:\n]+: *(.*) \(([^()\n]+)\)\s*\n", text):
            return Sender(match[2], match[1], "Blackboard")
    return None


def _brightspace(files: list[File], known_ids: Collection[str]) -> Iterator[HandIn]:
    for file in files:
        if match := BRIGHTSPACE.search(file.path):
            sender = Sender(match["id"], match["name"], "Brightspace")
            yield HandIn(file, (sender,), match["file"], _brightspace_time(match["when"]))


def _brightspace_time(text: str) -> str:
    from dateutil import parser

    with suppress(ValueError, OverflowError):
        if re.search("[A-Za-z]{3}", text):  # without a month's name, the day and month could be either way
            with_colon = re.sub(r"(\d{4},? \d\d?)[_:]?(\d\d)\b", r"\1:\2", text)
            return parser.parse(with_colon, ignoretz=True).isoformat(" ")
    return ""


def _canvas(files: list[File], known_ids: Collection[str]) -> Iterator[HandIn]:
    files = [file for file in files if not file.path.endswith("/")]
    named = [hand_in for file in files if (hand_in := _canvas_hand_in(file, known_ids))]
    # Ordinary names can look like Canvas's, as `hw_2031_101_mara` does. A download has many such, and many ids.
    senders = {hand_in.senders[0].id for hand_in in named}
    others = sum(file.is_notebook for file in files) - sum(hand_in.file.is_notebook for hand_in in named)
    shared_by_all = len(senders) == 1 and sum("/" not in hand_in.name for hand_in in named) > 3
    if len(named) >= others and not shared_by_all:
        yield from named


def _canvas_hand_in(file: File, known_ids: Collection[str]) -> HandIn | None:
    parts = file.path.split("/")
    for depth, part in enumerate(parts):
        if readings := list(CANVAS.finditer(part)):
            match = max(readings, key=lambda reading: (reading["id"] in known_ids, len(reading["id"]) > 2))
            head = part[: match.start()]
            sender = Sender(match["id"], head.removesuffix("LATE_").removesuffix("_"), "Canvas")
            name = "/".join([match["file"] or match["page"], *parts[depth + 1 :]])
            return HandIn(file, (sender,), name, late=head.endswith("LATE_"))
    return None


def _gradescope(files: list[File], known_ids: Collection[str]) -> Iterator[HandIn]:
    # A student's own upload could hold a file of this name, so only the outermost ones count.
    indexes = [file for file in files if file.path.rpartition("/")[2] == GRADESCOPE_INDEX]
    outermost = min((index.path.count("/") for index in indexes), default=0)
    for index in (index for index in indexes if index.path.count("/") == outermost):
        top = index.path.removesuffix(GRADESCOPE_INDEX)
        if not all(file.path.startswith(top) for file in files if file.is_notebook) and not re.fullmatch(
            r"assignment_\d+_export/", top
        ):
            continue
        records = _gradescope_records(index)
        for file in files:
            folder, _, name = file.path.removeprefix(top).partition("/")
            if file.path.startswith(top) and folder in records:
                senders, when = records[folder]
                yield HandIn(file, senders, name or folder, when)


def _gradescope_records(index: File) -> dict[str, tuple[tuple[Sender, ...], str]]:
    import yaml

    def sender(folder: str, person: dict[str, Any]) -> Sender:
        name, sid, email = (person.get(key, "") for key in (":name", ":sid", ":email"))
        return Sender(sid or email or f"{name} ({folder})", name, "Gradescope", email)

    try:
        # This loader makes nothing but text, lists and dicts, so an id keeps its leading zeros.
        records = yaml.load(index.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return {
            folder: (
                tuple(sender(folder, person) for person in record[":submitters"]) or (Sender(folder),),
                record.get(":created_at", "")[:19],
            )
            for folder, record in records.items()
        }
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, BdlearnError) as error:
        raise BdlearnError(
            f"{index.path} does not say who handed in what ({error!r}). Export the submissions again."
        ) from None


def _shared_folder(files: list[File]) -> str:
    return "".join(f"{part}/" for part in os.path.commonprefix([file.path.split("/")[:-1] for file in files]))


def _wrapper(source: Path, files: list[File]) -> str:
    """The folder that holds the whole class, if the class is not at the top."""
    notebooks = [file for file in files if file.is_notebook and not file.refusal]
    shared = _shared_folder(notebooks)
    first = shared.partition("/")[0]
    beside = [file for file in files if "/" in file.path and not file.path.startswith(f"{first}/")]
    if not shared or any(not file.refusal for file in beside):
        return ""
    if source.is_file() and len(notebooks) > 1:  # zipping a folder puts the folder inside
        return shared
    return f"{first}/" if first.casefold() in WRAPPERS else ""


def _by_position(files: list[File], wrapper: str) -> Iterator[HandIn]:
    """The student is the top folder or, for a loose file, its stem."""
    for file in files:
        path = file.path.removeprefix(wrapper)
        top, in_folder, rest = path.partition("/")
        if in_folder:
            student = re.sub(r"(?i)\.zip$", "", top)
        elif file.is_notebook:
            student = NOTEBOOK_SUFFIX.sub("", top)
        elif PurePosixPath(top).suffix.lower() in MISTAKEN_FOR_NOTEBOOK and top != "index.html":
            student = PurePosixPath(top).stem
        else:
            student = ""
        is_work = student and (file.path.startswith(wrapper) or file.refusal)
        yield HandIn(file, (Sender(student),) if is_work else (), rest if in_folder else top)
