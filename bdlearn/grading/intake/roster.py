"""The class: a plain list, or a platform's exported gradebook."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from bdlearn.support.errors import BdlearnError
from bdlearn.support.tabular import Table, heading, read_table

# The first of these that a row fills is the student's id in the gradebook. The others also find them.
IDS = (
    *("id", "studentid", "studentnumber", "studentno", "sid", "orgdefinedid", "idnumber", "identifier"),
    *("sisuserid", "userid", "username", "user", "login", "loginid", "sisloginid", "netid", "githubusername"),
)
EMAILS = ("email", "emailaddress")
NAMES = ("name", "fullname", "studentname")
NAME_PARTS = ("firstname", "givenname", "forename", "lastname", "familyname", "surname")
GROUPS = ("group", "groupname", "team")
HEADINGS = {*IDS, *EMAILS, *NAMES, *NAME_PARTS, *GROUPS, "student"}


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    other_ids: tuple[str, ...] = ()
    group: str = ""
    late: bool | None = None
    row: int | None = None  # in the roster; None for someone who is not on it


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    platform: str  # none for a plain list
    table: Table
    suffix: str

    @property
    def ids(self) -> set[str]:
        return {name for student in self.students for name in (student.id, *student.other_ids)}


def loose_id(text: str) -> str:
    """An id without what typing or a spreadsheet changes: letter case, leading zeros, an added `.0`."""
    text = text.strip().casefold()
    return digits[1] if (digits := re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)) else text


def read_roster(path: Path) -> Roster:
    table = read_table(path, HEADINGS.__contains__)
    platform = _platform(table)
    students: dict[str, Student] = {}
    for student in _students(table, platform) if table.header else _bare_list(table):
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student.id, re.IGNORECASE):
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
    return Roster(list(students.values()), platform, table, path.suffix)


def _platform(table: Table) -> str:
    headings = [heading(cell) for cell in table.header]
    if {"id", "section"} <= set(headings) and {"student", "lastname"} & set(headings):
        return "Canvas"
    if {"identifier", "grade"} <= set(headings):
        return "Moodle"
    if "endoflineindicator" in headings:
        return "Brightspace"
    if "username" in headings and any(re.search(r"\|\d+\s*$", cell) for cell in table.header):
        return "Blackboard"
    return ""


def _students(table: Table, platform: str) -> list[Student]:
    key = {"Moodle": "identifier", "Blackboard": "username"}.get(platform, "id")
    id_columns = list(dict.fromkeys(table.columns(key, *IDS)))
    name_columns = table.columns(*NAMES)[:1] or table.columns(*NAME_PARTS)
    # A column headed `student` holds whichever of the two the other columns lack.
    if id_columns and not name_columns:
        name_columns = table.columns("student")
    else:
        id_columns += table.columns("student")
    id_columns += table.columns(*EMAILS)
    group_columns, status_columns = table.columns(*GROUPS)[:1], table.columns("status")

    students = []
    for number, cells in table.rows.items():
        ids, name = _filled(cells, id_columns), " ".join(_filled(cells, name_columns))
        if platform == "Moodle" and ids:
            ids[0] = re.sub(r"^\D*(?=\d+$)", "", ids[0])  # "Participant 7001", in any language
        if platform == "Canvas" and ids:
            ids[0] = re.sub(r"^(\d+)[.,]0+$", r"\1", ids[0])  # a spreadsheet took it for a quantity
        if platform == "Brightspace":
            ids = [text.removeprefix("#") for text in ids]
        # Canvas has rows of settings without an id, and people add a row of totals.
        if not ids and (platform or not name) or re.fullmatch(r"(?i)(grand )?totals?:?", (ids or [name])[0]):
            continue
        status = " ".join(_filled(cells, status_columns)).casefold()
        late = bool(re.search(r"\blate\b", status)) if platform == "Moodle" and status else None
        first, *others = dict.fromkeys(ids or [name])
        students.append(
            Student(first, name, tuple(others), "".join(_filled(cells, group_columns)), late, number)
        )
    return students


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
