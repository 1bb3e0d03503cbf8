"""Tell from a file's name who handed it in, as each learning platform spells that."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from bdlearn.grading.intake.clues import Register, squashed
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
    r"(?:^|/)(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<when>(?:(?! - )[^/])*?\b\d{4}\b[^/]*?)(?: - |/)(?P<file>.*)",
    re.DOTALL,
)
# Some sites join the student number, the name and the time with underscores.
BRIGHTSPACE_JOINED = re.compile(
    r"(?:^|/)(?P<id>\d+)-\d+ - (?P<name>(?:(?! - )[^/])+?)_"
    r"(?P<when>[^/_]*\b\d{4}\b[^/_]*? \d\d?[:_]?\d\d(?:\s?[AaPp]\.?[Mm]\.?)?)[_/](?P<file>.*)",
    re.DOTALL,
)
# The id and what follows it. A look-ahead, because a group called `team_3` offers more than one reading.
CANVAS = re.compile(
    r"(?:(?<=_)|^(?=anon_))(?=(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:[1-9]\d{2,}_(?P<file>.+)|(?P<page>(?:text|link)\.html)$))"
)
# Moodle's blind marking puts this in place of a name. A worksheet supplies the word in other languages.
PARTICIPANT = {
    *("participant", "participante", "partecipante"),
    *("teilnehmer", "teilnehmerin", "deelnemer", "deltagare"),
}
GRADESCOPE_INDEX = "submission_metadata.yml"
NBGRADER_TIME = "timestamp.txt"
WRAPPERS = {"submissions", "submitted"}
# In a flat folder, these are a student's work in the wrong form. Other loose files belong to nobody.
MISTAKEN_FOR_NOTEBOOK = {
    *(".pdf", ".html", ".htm", ".py", ".doc", ".docx", ".odt"),
    *(".zip", ".rar", ".7z", ".gz"),
}


@dataclass(frozen=True)
class Sender:
    id: str
    name: str = ""
    platform: str = ""  # none: the id is the name of a file or a folder
    email: str = ""

    @property
    def label(self) -> str:
        """What the instructor knows the submission by."""
        return f"{self.id} ({self.name})" if self.name and self.name not in self.id else self.id


@dataclass(frozen=True)
class HandIn:
    file: File
    senders: tuple[Sender, ...]  # several for a group, none for a file that belongs to nobody
    name: str  # of the file, as the student knows it
    attempt: str = ""  # when it was handed in, if known; later attempts sort later
    late: bool | None = None
    when: str = ""  # as the platform writes it, if that says more than `attempt`
    slot: str = ""  # the name by which the platform takes feedback back


def identify(source: Path, files: list[File], register: Register) -> list[HandIn]:
    """Give every file its sender. The roster's `register` settles names that read in two ways."""
    found: list[HandIn] = []
    for platform in (_gradescope, _moodle, _blackboard, _brightspace, _canvas):
        named = list(platform(files, register))
        taken = {hand_in.file.path for hand_in in named}
        found += named
        files = [file for file in files if file.path not in taken]
    if not found:
        return list(_by_position(files, _wrapper(source, files), register))
    # Beside a download, only a notebook that was added by hand is somebody's work, with the files round it.
    top = _shared_folder([hand_in.file for hand_in in found] + [f for f in files if f.is_notebook])
    added = list(_by_position(files, top, register))
    authors = {hand_in.senders for hand_in in added if hand_in.file.is_notebook}
    return found + [hand_in for hand_in in added if hand_in.senders in authors or hand_in.file.refusal]


def _moodle(files: list[File], register: Register) -> Iterator[HandIn]:
    for file in files:
        if match := MOODLE.search(file.path):
            is_blind = match["id"] and squashed(match["name"].removesuffix(match["id"])) in PARTICIPANT
            sender = Sender(match["id"] or match["name"], "" if is_blind else match["name"], "Moodle")
            slot = f"{match['name']}_{match['id']}_assignsubmission_file/feedback.html" if match["id"] else ""
            yield HandIn(file, (sender,), match["file"], slot=slot)


def _blackboard(files: list[File], register: Register) -> Iterator[HandIn]:
    matches = [(file, match) for file in files if (match := BLACKBOARD.search(file.path))]
    # `head` is the assignment and the username, and either may hold underscores. The receipt tells which.
    receipts = {match["head"]: _receipt(file) for file, match in matches if not match["file"]}
    title = os.path.commonprefix([match["head"].split("_")[:-1] for _, match in matches])
    for file, match in matches:
        fields = match["head"].split("_")
        endings = ["_".join(fields[start:]) for start in range(1, len(fields))]
        username = next((ending for ending in endings if ending in register.by_id), endings[len(title) - 1])
        sender = receipts.get(match["head"]) or Sender(username, "", "Blackboard")
        day, time = match["when"][:10], match["when"][11:].replace("-", ":")
        yield HandIn(file, (sender,), match["file"] or "", f"{day} {time}")


def _receipt(file: File) -> Sender | None:
    with suppress(BdlearnError):
        text = file.read()[:1000].decode("utf-8-sig", errors="replace")
        if match := re.match(r"[^:\n]+: *(.*) \(([^()\n]+)\)\s*\n", text):
            return Sender(match[2], match[1], "Blackboard")
    return None


def _brightspace(files: list[File], register: Register) -> Iterator[HandIn]:
    for file in files:
        if match := BRIGHTSPACE_JOINED.search(file.path) or BRIGHTSPACE.search(file.path):
            sender = Sender(match["id"], match["name"].replace("_", " "), "Brightspace")
            when = re.sub(r"(\d{4},? \d\d?)[_:]?(\d\d)\b", r"\1:\2", match["when"])
            yield HandIn(file, (sender,), match["file"], _brightspace_time(when), when=when)


def _brightspace_time(text: str) -> str:
    from dateutil import parser

    with suppress(ValueError, OverflowError):
        if re.search("[A-Za-z]{3}", text):  # without a month's name, the day and month could be either way
            return parser.parse(text, ignoretz=True).isoformat(" ")
    return ""


def _canvas(files: list[File], register: Register) -> Iterator[HandIn]:
    files = [file for file in files if not file.path.endswith("/")]
    named = [hand_in for file in files if (hand_in := _canvas_hand_in(file, register))]
    # Ordinary names can look like Canvas's, as `hw_2031_101_mara` does. A download has many such, and many ids.
    senders = {hand_in.senders[0].id for hand_in in named}
    others = sum(file.is_notebook for file in files) - sum(hand_in.file.is_notebook for hand_in in named)
    shared_by_all = len(senders) == 1 and sum("/" not in hand_in.name for hand_in in named) > 3
    if len(named) >= others and not shared_by_all:
        yield from named


def _canvas_hand_in(file: File, register: Register) -> HandIn | None:
    parts = file.path.split("/")
    for depth, part in enumerate(parts):
        if readings := list(CANVAS.finditer(part)):
            match = max(
                readings, key=lambda reading: (reading["id"] in register.by_id, len(reading["id"]) > 2)
            )
            head = part[: match.start()]
            sender = Sender(match["id"], head.removesuffix("LATE_").removesuffix("_"), "Canvas")
            name = "/".join([match["file"] or match["page"], *parts[depth + 1 :]])
            return HandIn(
                file, (sender,), name, late=head.endswith("LATE_"), slot=part if match["file"] else ""
            )
    return None


def _gradescope(files: list[File], register: Register) -> Iterator[HandIn]:
    # A student's own upload could hold a file of this name, so only the outermost ones count.
    indexes = [file for file in files if file.path.rpartition("/")[2] == GRADESCOPE_INDEX]
    outermost = min((index.path.count("/") for index in indexes), default=0)
    for index in indexes:
        if index.path.count("/") > outermost:
            continue
        top = index.path.removesuffix(GRADESCOPE_INDEX)
        covers_all = all(file.path.startswith(top) for file in files if file.is_notebook)
        if not covers_all and not re.fullmatch(r"assignment_\d+_export/", top):
            continue
        records = _gradescope_records(index)
        for file in files:
            folder, _, name = file.path.removeprefix(top).partition("/")
            if file.path.startswith(top) and folder in records:
                senders, when = records[folder]
                yield HandIn(file, senders, name or folder, when[:19], when=when)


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
                record.get(":created_at", ""),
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


def _by_position(files: list[File], wrapper: str, register: Register, section: str = "") -> Iterator[HandIn]:
    """The student is the top folder or, for a loose file, its stem."""
    by_top: dict[str, list[File]] = defaultdict(list)
    for file in files:
        by_top["".join(file.path.removeprefix(wrapper).partition("/")[:2])].append(file)
    with_notebook = {NOTEBOOK_SUFFIX.sub("", top) for top in by_top if NOTEBOOK_SUFFIX.search(top)}
    for top, inside in by_top.items():
        stem, suffix = PurePosixPath(top).stem, PurePosixPath(top).suffix.lower()
        if top.endswith("/"):
            if folder := _section_folder(top, inside, register):
                yield from _by_position(inside, folder, register, section + folder.removeprefix(wrapper))
                continue
            student = re.sub(r"(?i)\.zip$", "", top[:-1])
        elif NOTEBOOK_SUFFIX.search(top):
            student = NOTEBOOK_SUFFIX.sub("", top)
        elif (suffix in MISTAKEN_FOR_NOTEBOOK and top != "index.html") or stem in with_notebook:
            student = stem
        else:
            student = stem if register.clues(stem) else ""
        stamps = {file.path: file for file in inside if file.path.endswith(f"/{NBGRADER_TIME}")}
        for file in inside:
            is_work = student and (file.path.startswith(wrapper) or file.refusal)
            name = file.path.removeprefix(wrapper).removeprefix(top) if top.endswith("/") else top
            beside = f"{file.path.rpartition('/')[0]}/{NBGRADER_TIME}"
            stamp = stamps.get(beside) if file.is_notebook else None
            yield HandIn(file, (Sender(section + student),) if is_work else (), name, when=_first_line(stamp))


def _first_line(file: File | None) -> str:
    with suppress(BdlearnError):
        if file and ".zip/" not in file.path.lower():  # in a student's own zip it is their word, not a record
            return file.read()[:100].decode("utf-8-sig", errors="replace").partition("\n")[0].strip()
    return ""


def _section_folder(top: str, files: list[File], register: Register) -> str:
    """If a folder is nobody's, but most of what it holds is named for one student or another: where that lies."""
    notebooks = [file for file in files if file.is_notebook]
    if len(notebooks) < 2 or register.clues(top.removesuffix("/")) or squashed(top) in register.by_group:
        return ""
    folder = _shared_folder(notebooks)
    entries = {
        NOTEBOOK_SUFFIX.sub("", file.path.removeprefix(folder).partition("/")[0]) for file in notebooks
    }
    named = {frozenset(clues) for entry in entries if (clues := register.clues(entry))}
    students = {clue.students for clues in named for clue in clues}
    return folder if len(students) > 1 and len(named) > max(1, len(entries) / 2) else ""
