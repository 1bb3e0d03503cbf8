"""The class: a plain list, or a platform's exported gradebook."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bdlearn.grading.intake.worksheet import (
    DRAFT,
    IDENTIFIER,
    Worksheet,
    find_worksheet,
    is_late,
    submission_times,
)
from bdlearn.support.errors import BdlearnError
from bdlearn.support.tabular import Table, heading, read_table

# The first of these that a row fills is the student's id in the gradebook. The others also find them.
IDS = (
    *("id", "studentid", "studentnumber", "studentno", "sid", "orgdefinedid", "idnumber", "identifier"),
    *("sisuserid", "userid", "username", "user", "login", "loginid", "sisloginid", "netid", "githubusername"),
    *("matriculationnumber", "matrikelnummer", "matrikelnr", "idnummer", "candidatenumber", "studentnr"),
)
EMAILS = ("email", "emailaddress", "studentemail", "mail", "emailadresse")
NAMES = ("name", "fullname", "studentname", "vollständigername", "nomcomplet", "nombrecompleto")
FIRST_NAMES = ("firstname", "givenname", "forename", "vorname", "prénom")
LAST_NAMES = ("lastname", "familyname", "surname", "nachname", "nom")
GROUPS = ("group", "groupname", "team", "teamname", "gruppe", "groupe", "grupo", "gruppo", "groep")
HEADINGS = {*IDS, *EMAILS, *NAMES, *FIRST_NAMES, *LAST_NAMES, *GROUPS, "student"}
ROUNDED = re.compile(r"(?i)\d[.,]\d+E\+\d+")  # what a spreadsheet makes of a long number


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    other_ids: tuple[str, ...] = ()
    group: str = ""
    late: bool | None = None
    row: int | None = None  # in the roster; None for someone who is not on it
    is_draft: bool = False  # uploaded to Moodle, but never submitted
    handed_in: str = ""  # when, as a Moodle worksheet writes it


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    platform: str  # none for a plain list
    table: Table
    suffix: str
    worksheet: Worksheet | None = None

    @property
    def ids(self) -> set[str]:
        return {name for student in self.students for name in (student.id, *student.other_ids)}


def loose_id(text: str) -> str:
    """An id without what typing or a spreadsheet changes: letter case, leading zeros, an added `.0`."""
    text = text.strip().casefold()
    return digits[1] if (digits := re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)) else text


def _read(path: Path) -> Table:
    with suppress(BdlearnError):  # perhaps a worksheet in a language that has none of our headings
        table = read_table(path, bool)
        if _platform(table) == "Moodle":
            return table
    return read_table(path, HEADINGS.__contains__)


def read_roster(path: Path) -> Roster:
    table = _read(path)
    platform = _platform(table)
    worksheet = find_worksheet(table) if platform == "Moodle" else None
    students: dict[str, Student] = {}
    for student in _students(table, platform, worksheet) if table.header else _bare_list(table):
        if ROUNDED.fullmatch(student.id):
            raise BdlearnError(
                f"{table.name}, row {student.row}: a spreadsheet has rounded the id to {student.id}. "
                "Export the list again, or format the column as text."
            )
        first = students.setdefault(student.id, student)
        if first is not student and (first.name != student.name or student.id == student.name):
            raise BdlearnError(
                f"{table.name}, rows {first.row} and {student.row} are both {student.id}. "
                "Give each student an id of their own."
            )
    if not students:
        raise BdlearnError(
            f"{table.name} lists no students. It needs a column headed id, username, email or name."
        )
    return Roster(list(students.values()), platform, table, path.suffix, worksheet)


def _platform(table: Table) -> str:
    headings = [heading(cell) for cell in table.header]
    if {"id", "section"} <= set(headings) and {"student", "lastname"} & set(headings):
        return "Canvas"
    if "endoflineindicator" in headings:
        return "Brightspace"
    if "username" in headings and any(re.search(r"\|\d+\s*$", cell) for cell in table.header):
        return "Blackboard"
    return "Moodle" if find_worksheet(table) else ""


def name_columns(table: Table) -> list[int]:
    whole, first, last = (table.columns(*headings)[:1] for headings in (NAMES, FIRST_NAMES, LAST_NAMES))
    if first and not last:
        return first + table.columns("name")[:1] if table.columns("name") else whole or first
    return whole or first + last


def _columns(table: Table, platform: str, worksheet: Worksheet | None) -> tuple[list[int], list[int]]:
    """Those that hold an id, with the platform's own first, and those that make up the name."""
    key = {"Blackboard": "username", "Brightspace": "orgdefinedid"}.get(platform, "id")
    ids, names = table.columns(key, *IDS), name_columns(table)
    if worksheet:
        ids.insert(0, worksheet.identifier)
        following = worksheet.identifier + 1
        if not names and following < worksheet.grade - 1 and heading(table.header[following]) not in HEADINGS:
            names = [following] if following != worksheet.status else []
    # A column headed `student` holds whichever of the two the other columns lack.
    if ids and not names:
        names = table.columns("student")
    else:
        ids += table.columns("student")
    return list(dict.fromkeys(ids + table.columns(*EMAILS))), names


def _students(table: Table, platform: str, worksheet: Worksheet | None) -> list[Student]:
    id_columns, names = _columns(table, platform, worksheet)
    groups = table.columns(*GROUPS)[:1]
    statuses = [worksheet.status] if worksheet and worksheet.status is not None else []
    times = submission_times(table) if worksheet else []
    test_student = _test_student(table, names) if platform == "Canvas" else None
    students = []
    for number, cells in table.rows.items():
        ids, name = _filled(cells, id_columns), " ".join(_filled(cells, names))
        if worksheet and ids:
            ids[0] = re.sub(r"^\D*(\d+)( \(.*\))?$", r"\1", ids[0])  # "Participant 7001", in any language
            if (blind := IDENTIFIER.fullmatch(name)) and blind[2] == ids[0]:
                name = blind[3] or ""
        if platform == "Brightspace":
            ids = [text.removeprefix("#") for text in ids]
        ids = [re.sub(r"^(\d+)[.,]0+$", r"\1", text) for text in ids]  # a spreadsheet took it for a quantity
        # Canvas has rows of settings without an id, and people add a row of totals.
        if number == test_student or (not ids and (platform or not name)):
            continue
        first, *others = dict.fromkeys(ids or [name])
        if any(re.fullmatch(r"(?i)(grand )?totals?:?", text) for text in (first, name)):
            continue
        status, group = " ".join(_filled(cells, statuses)), "".join(_filled(cells, groups))
        other_ids = tuple(text for text in others if not ROUNDED.fullmatch(text))
        late, is_draft = is_late(status, table), bool(DRAFT.search(status))
        when = "".join(_filled(cells, times))
        students.append(Student(first, name, other_ids, group, late, number, is_draft, when))
    return students


def _test_student(table: Table, names: list[int]) -> int | None:
    """The row of Canvas's Student View. In any language it has no SIS id, and a login of 40 random digits."""
    logins, sis_ids = table.columns("sisloginid"), table.columns("sisuserid")
    found = [
        number
        for number, cells in table.rows.items()
        if not _filled(cells, sis_ids)
        if heading("".join(_filled(cells, names))) in ("studenttest", "teststudent")
        or re.fullmatch(r"(?i)[0-9a-f]{40}", "".join(_filled(cells, logins)))
    ]
    return found[0] if len(found) == 1 else None


def _filled(cells: list[str], columns: list[int]) -> list[str]:
    texts = (" ".join(cells[column].split()).removeprefix("'") for column in columns)
    return [unicodedata.normalize("NFC", text) for text in texts if any(map(str.isalnum, text))]


def _bare_list(table: Table) -> list[Student]:
    """One student a line, with no header."""
    students = []
    for number, cells in table.rows.items():
        if "".join(cells[1:]).strip() or re.search("[;\t|]", cells[0]):
            raise BdlearnError(
                f"{table.name} has no column headed id, username, email or name. Add a header that has one."
            )
        students += [Student(text, row=number) for text in _filled(cells, [0])]
    return students
