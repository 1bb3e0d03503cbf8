"""Moodle's grading worksheet. Its headings are in the teacher's language, so its shape must tell the rest."""

import re
from dataclasses import dataclass

from bdlearn.support.tabular import Table, number

IDENTIFIER = re.compile(r"([^\W\d_]\D+?) ?(\d+)(?: \((.*)\))?")  # Participant 7001 (Mara Quill)
DRAFT = re.compile(
    r"(?i)draft|entwurf|brouillon|borrador|bozza|rascunho|kladwerk|utkast|черновик|草稿|下書き|مسودة"
)
LATE = re.compile(r"(?i)\b(late|spät|später|verspätet|retard|tarde?|ritardo|atrasado|laat)\b")
GRADE = ("grade", "bewertung", "note", "calificación", "valutazione", "nota", "cijfer")
MAXIMUM = ("maximumgrade", "bestwertung", "notemaximale", "calificaciónmáxima", "notamáxima")
SCALE = ("scale", "skala", "barème", "escala", "scala", "schaal")
STATUS = ("status", "statut", "estado", "stato")


@dataclass(frozen=True)
class Worksheet:
    """Where each column is."""

    identifier: int
    grade: int
    maximum: int | None
    scale: int | None
    status: int | None


def find_worksheet(table: Table) -> Worksheet | None:
    identifier, grade = table.column("identifier"), table.column(*GRADE)
    maximum, scale, status = table.column(*MAXIMUM), table.column(*SCALE), table.column(*STATUS)
    if identifier is not None and grade is not None:
        return Worksheet(identifier, grade, maximum, scale, status)
    entries = [cells for cells in table.rows.values() if sum(map(bool, cells)) > 3]  # not a note or a sum
    columns = [{cell.strip() for cell in cells} for cells in zip(*entries, strict=False)]
    identifier = next((at for at, cells in enumerate(columns) if _are_identifiers(cells)), None)
    # Moodle needs "Last modified (grade)" back, and a class list has nothing like it.
    modified = _bracketed(table)
    if identifier is None or not modified or _are_identifiers({table.header[identifier]}):
        return None
    if maximum is None and scale is None:
        # One or the other comes straight after the grade, and is the same for everyone.
        constant = {at: min(cells) for at, cells in enumerate(columns[: modified[-1]]) if len(cells) == 1}
        scale = next((at for at, cell in constant.items() if "\n" in cell), None)
        maximum = max((at for at, cell in constant.items() if number(cell)), default=None)
    if (limit := maximum if scale is None else scale) is None or (grade is None and limit <= identifier + 2):
        return None
    if grade is None:
        grade = limit - 1
        if status is None:
            status = limit - 2
    return Worksheet(identifier, grade, maximum, scale, status)


def _bracketed(table: Table) -> list[int]:
    return [at for at, cell in enumerate(table.header) if re.search(r"[(（][^)）]+[)）]", cell)]


def submission_times(table: Table) -> list[int]:
    """The column "Last modified (submission)", if there is one. Its twin for the grade comes after it."""
    return table.columns("lastmodifiedsubmission")[:1] or _bracketed(table)[-2:-1]


def _are_identifiers(cells: set[str]) -> bool:
    """Each is the same word and a number. A few Latin letters before a number are a student id."""
    words = {match[1] if (match := IDENTIFIER.fullmatch(cell)) else "" for cell in cells}
    return len(words) == 1 and (len(word := words.pop()) > 4 or not word.isascii())


def is_late(status: str, table: Table) -> bool | None:
    """None where the worksheet's word for it may be one that we do not know."""
    if LATE.search(status):
        return True
    return False if status and table.column("grade", "bewertung") is not None else None
