"""The platform's own export with one column filled, ready to import."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.roster import IDS, Roster
from bdlearn.grading.reports.gradebook import Row, figure
from bdlearn.grading.reports.wording import counted, title_of
from bdlearn.support.errors import BdlearnError
from bdlearn.support.tabular import heading, inert, number, table_text

# How each platform heads a column that takes points. The group is the assignment's title.
GRADE_COLUMNS = {
    "Canvas": re.compile(r"(.*) \(\d+\)"),
    "Moodle": re.compile(r"(?i)(grade)"),
    "Blackboard": re.compile(r"(?i)(.*) \[Total Pts: (?!up to).*\] *\|\d+"),
    "Brightspace": re.compile(r"(?i)(.*) Points Grade\b.*"),
}
EXCUSED = {"ex", "excused", "exempt"}


@dataclass(frozen=True)
class Upload:
    remark: str  # for the instructor: what was filled, or why nothing was
    name: str = ""
    content: bytes = b""


def grade_columns(roster: Roster) -> dict[int, str]:
    matches = (GRADE_COLUMNS[roster.platform].fullmatch(cell.strip()) for cell in roster.table.header)
    return {column: match[1] for column, match in enumerate(matches) if match}


def named_column(roster: Roster | None, wanted: str) -> int:
    """The column that `--column` means: by its whole heading, its title, or a part that only it has."""
    if not roster or not roster.platform:
        raise BdlearnError("--column needs --roster to be a gradebook exported from the learning platform.")
    titles, header = grade_columns(roster), roster.table.header
    for found in (
        [
            column
            for column in titles
            if heading(wanted) in (heading(header[column]), heading(titles[column]))
        ],
        [column for column in titles if heading(wanted) in heading(header[column])],
    ):
        if len(found) == 1:
            return found[0]
    raise BdlearnError(f'"{wanted}" does not pick out one column of {roster.table.name}. {_choices(roster)}')


def _choices(roster: Roster) -> str:
    titles = ", ".join(f'"{roster.table.header[column]}"' for column in grade_columns(roster))
    return f"Its grade columns are {titles}." if titles else "Make the assignment first, then export again."


def _evident_column(roster: Roster, sheet: Sheet) -> int | None:
    titles = grade_columns(roster)
    named = [
        c for c, title in titles.items() if heading(title) in (heading(sheet.id), heading(title_of(sheet)))
    ]
    if len(named) == 1:
        return named[0]
    if len(titles) != 1:
        return None
    # An only column that already holds grades may be last week's. A Moodle worksheet is for one assignment.
    [column] = titles
    filled = any(number(roster.table.rows[s.row][column]) is not None for s in roster.students if s.row)
    return None if filled and roster.platform != "Moodle" else column


def fill_export(roster: Roster, rows: Sequence[Row], sheets: Sequence[Sheet], column: int | None) -> Upload:
    if len(sheets) != 1:
        return Upload("No upload file: it holds one assignment, so choose one with --assignment.")
    column = _evident_column(roster, sheets[0]) if column is None else column
    if column is None:
        return Upload(f"No upload file: say which column to fill with --column. {_choices(roster)}")
    table = roster.table
    settings = [cells for cells in table.rows.values() if "pointspossible" in map(heading, cells)]
    possible = _points_possible(roster, column, settings)
    if possible and number(possible) is None:
        return Upload(
            f"No upload file: {table.name} gives `{possible}` as the most points, which is no number."
        )
    ready = {
        row.student.row: row
        for row in rows
        if row.sheet is sheets[0] and row.student.row and row.total is not None
        if table.rows[row.student.row][column].strip().casefold() not in EXCUSED
    }
    if not ready:
        return Upload("No upload file: nobody on the roster has a grade.")
    ours, theirs = next(iter(ready.values())).max_total, number(possible)
    scale = theirs / ours if theirs and ours else 1

    lines = [table.header, *settings]
    for row_number, row in sorted(ready.items()):
        grade = figure(round((row.total or 0) * scale, 2))
        lines.append(table.rows[row_number].copy())
        lines[-1][column] = grade.replace(".", ",") if "," in possible else grade
    keys = set(table.columns(*IDS))  # the platform finds its students by these, so they stay as they are
    safe = ([cell if index in keys else inert(cell) for index, cell in enumerate(line)] for line in lines)
    text = table_text(safe, table.separator, quote_all=roster.platform == "Blackboard")

    waiting = sum(row.unmarked for row in ready.values())
    name = f"upload{'-provisional' * bool(waiting)}{roster.suffix or '.csv'}"
    remark = f'{name} fills "{table.header[column]}" for {counted(len(ready), "student")}'
    remark += f", scaled from {figure(ours)} points to {figure(theirs)}." if scale != 1 else "."
    if not theirs:
        remark += f" The export gives no maximum, so the grades are out of {figure(ours)}."
    if waiting:
        remark += f" It is not final: {counted(waiting, 'answer')} without a mark, and those count as 0."
    return Upload(remark, name, text.encode(table.encoding))


def _points_possible(roster: Roster, column: int, settings: list[list[str]]) -> str:
    table = roster.table
    if settings:
        return settings[0][column].strip()
    if (maximum := table.column("maximumgrade")) is not None:
        return table.rows[roster.students[0].row or 0][maximum].strip()
    stated = re.search(r"(?i)(?:Total Pts|Max ?Points): *([\d.,]+)", table.header[column])
    return stated[1] if stated else ""
