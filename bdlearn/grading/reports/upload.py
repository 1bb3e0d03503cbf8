"""The platform's own export with one column filled, ready to import."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.roster import GROUPS, Roster, loose_id, name_columns
from bdlearn.grading.reports.gradebook import Row, figure
from bdlearn.grading.reports.wording import counted, title_of
from bdlearn.support.errors import BdlearnError
from bdlearn.support.tabular import heading, inert, number, table_text

# How each platform heads a column that takes points. The group is the assignment's title.
GRADE_COLUMNS = {
    "Canvas": re.compile(r"(.*) \(\d+\)"),
    "Blackboard": re.compile(r"(?i)(.*) \[Total Pts: (?!up to).*\] *\|\d+"),
    "Brightspace": re.compile(r"(?i)(.*) Points Grade\b.*"),
}
EXCUSED = {"ex", "excused", "exempt"}
# What each platform imports, whatever a spreadsheet has made of the export. The first is the usual one.
SEPARATORS = {"Canvas": ",;", "Moodle": ",", "Blackboard": ",\t", "Brightspace": ","}
# Canvas wants these first, in this order and spelling.
CANVAS_STUDENT = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID"),
    *("Root Account", "Section"),
)
CANVAS_OWN = re.compile(r"(?i).* \(\d+\)|.*(current|final|override) (score|points|grade).*|notes")
MOODLE_SKIPS = (
    "Moodle skips anyone graded there since this worksheet was exported. To change grades that you have uploaded, "
    'tick "Allow updating records that have been modified more recently" as you upload.'
)


@dataclass(frozen=True)
class Upload:
    remark: str  # for the instructor: what was filled, or why nothing was
    name: str = ""
    content: bytes = b""


def grade_columns(roster: Roster) -> dict[int, str]:
    if roster.worksheet:
        return {roster.worksheet.grade: roster.table.header[roster.worksheet.grade]}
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
    if roster.worksheet and roster.worksheet.scale is not None:
        return Upload(
            "No upload file: Moodle grades this assignment on a scale, and would skip a number. Set its grade "
            "type to Point and export the worksheet again, or choose each grade from the totals in gradebook.csv."
        )
    settings = [cells for cells in table.rows.values() if "pointspossible" in map(heading, cells)][:1]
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
    waiting = sum(bool(row.unsettled) for row in ready.values())
    if roster.worksheet:  # Moodle would keep a provisional grade and skip the final one
        ready = {row_number: row for row_number, row in ready.items() if not row.unsettled}
        if not ready:
            return Upload("No upload file yet: no total is final, and Moodle keeps the first that it gets.")
    ours, theirs = next(iter(ready.values())).max_total, number(possible)
    scale = theirs / ours if theirs and ours else 1

    lines, capped = list(settings), 0
    for row_number, row in sorted(ready.items()):
        points = round((row.total or 0) * scale, 2)
        if roster.worksheet and theirs and points > theirs:  # Moodle would skip it
            points, capped = theirs, capped + 1
        grade = figure(points)
        lines.append(_student_line(roster, table.rows[row_number], row))
        lines[-1][column] = grade.replace(".", ",") if "," in possible else grade
    headings = _headings(roster)
    suffix, content = _file(
        roster, [list(headings.values()), *([line[at] for at in headings] for line in lines)]
    )

    is_contested = any(row.is_contested for row in rows)
    name = f"upload-provisional{suffix}" if waiting or is_contested else f"upload{suffix}"
    remark = f'{name} fills "{table.header[column].strip()}" for {counted(len(ready), "student")}'
    remark += f", scaled from {figure(ours)} points to {figure(theirs)}." if scale != 1 else "."
    if capped:
        remark += f" Moodle takes nothing above the maximum, so it gives that for {counted(capped, 'higher total')}."
    if not theirs:
        remark += f" The export gives no maximum, so the grades are out of {figure(ours)}."
    if added := [f'"{cell}"' for at, cell in enumerate(table.header) if at not in headings and cell.strip()]:
        remark += (
            f" It leaves out {', '.join(added)}, which {roster.platform} would take for a new assignment."
        )
    if waiting:
        meanwhile = "it leaves them out" if roster.worksheet else "it gives the points so far"
        remark += f" It is not final: you have yet to settle {counted(waiting, 'total')}, and {meanwhile}."
    elif is_contested:
        remark += " It is not final: whose.csv has a question for you."
    if roster.worksheet:
        remark += f" {MOODLE_SKIPS}"
    return Upload(remark, name, content)


def _student_line(roster: Roster, cells: list[str], row: Row) -> list[str]:
    line = cells.copy()
    # Students choose their own names, and no platform imports them. Every other cell might be imported.
    for at in name_columns(roster.table) or roster.table.columns("student"):
        line[at] = inert(line[at])
    if roster.platform == "Blackboard":  # the download still has the zeros that a spreadsheet dropped
        at = roster.table.columns("username")[0]
        padded = (name for name in row.sender_ids if name.startswith("0") and loose_id(name) == line[at])
        line[at] = next(padded, line[at])
    return line


def _headings(roster: Roster) -> dict[int, str]:
    """The columns that go back, in order. Those that the instructor added would become assignments."""
    table = roster.table
    headings = {at: cell.strip() for at, cell in enumerate(table.header) if cell.strip()}
    if roster.worksheet:  # Moodle passes over what it does not know
        return headings
    headings = {at: cell for at, cell in headings.items() if heading(cell) not in GROUPS}
    if roster.platform == "Brightspace":
        last = table.columns("endoflineindicator")[0]
        return {at: headings[at] for at in sorted(headings, key=lambda at: at == last)}
    if roster.platform == "Canvas":
        student = {at: name for name in CANVAS_STUDENT for at in table.columns(heading(name))}
        custom = range(max(student), min(grade_columns(roster)))  # where Canvas puts columns of notes
        return student | {
            at: cell
            for at, cell in headings.items()
            if at not in student and (at in custom or CANVAS_OWN.fullmatch(cell))
        }
    return headings


def _file(roster: Roster, lines: list[list[str]]) -> tuple[str, bytes]:
    """The suffix and the content."""
    table, accepted = roster.table, SEPARATORS[roster.platform]
    separator = table.separator if table.separator in accepted else accepted[0]
    text = table_text(lines, separator, quote_all=roster.platform == "Blackboard")
    if separator == "\t":
        return roster.suffix or ".xls", text.encode(table.encoding)
    return ".csv", text.encode("utf-8-sig" if table.encoding == "utf-8-sig" else "utf-8")


def _points_possible(roster: Roster, column: int, settings: list[list[str]]) -> str:
    table = roster.table
    if settings:
        return settings[0][column].strip()
    if roster.worksheet and roster.worksheet.maximum is not None:
        return table.rows[roster.students[0].row or 0][roster.worksheet.maximum].strip()
    stated = re.search(r"(?i)(?:Total Pts|Max ?Points): *([\d.,]+)", table.header[column])
    return stated[1] if stated else ""
