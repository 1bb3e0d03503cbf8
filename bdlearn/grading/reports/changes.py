"""changes.csv: whose total a regrade moved, and why. Rows are only ever added."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from bdlearn.grading.reports.gradebook import TOTAL, Row, figure
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.wording import counted
from bdlearn.support.files import write_whole
from bdlearn.support.tabular import inert, table_text

NAME = "changes.csv"
HEADER = ["regrade", "student", "name", "assignment", "before", "after", "why"]
PRINTED = 10


def record_changes(rows: Sequence[Row], output: Output) -> Iterator[str]:
    """Compare with the run before. Yields remarks for the instructor."""
    path = output.state / "totals.json"
    try:
        earlier = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        earlier = {"log": [], "totals": {}}
    log, totals = earlier["log"], earlier["totals"]
    regrade, moved = str(int(log[-1][0]) + 1 if log else 1), []
    for row in rows:
        name = json.dumps([row.student.id, row.assignment])
        before, after = totals.get(name), _standing(row)
        totals[name] = after
        if before and before["total"] != after["total"] and (reasons := list(_reasons(before, after))):
            first_marks = [n for n, now in after["points"].items() if now and before["points"].get(n) == ""]
            # No regrade in themselves, but without them the sum would not add up.
            reasons += [f"{n} was marked {after['points'][n]}." for n in first_marks if n in before["cards"]]
            line = [row.student.id, row.student.name, row.assignment, before["total"], after["total"]]
            moved.append([regrade, *line, " ".join(reasons)])
    if log := log + moved:
        text = table_text([inert(cell) for cell in line] for line in [HEADER, *log])
        output.write(NAME, text.encode("utf-8-sig", errors="replace"))
    write_whole(path, json.dumps({"log": log, "totals": totals}).encode())
    if moved:
        yield f"This run moved {counted(len(moved), 'total')}, as {NAME} lists:"
        for _, student, _, _, was, now, why in moved[:PRINTED]:
            yield f"  {student}: from {was or 'none'} to {now or 'none'}. {why}"


def _standing(row: Row) -> dict[str, Any]:
    parts = {"The late penalty": figure(row.late_penalty), "The adjustment": figure(row.adjustment)}
    return {
        "total": "" if row.total is None else f"{figure(row.total)} of {figure(row.max_total)}",
        "status": row.status,
        "file": row.file_digest,
        "points": {name: figure(row.points(name)) for name in row.outcomes},
        "marked": sorted(row.marks),
        "cards": {card.id: figure(card.points) for card in row.cards},
        "parts": parts | {"Your mark for the total": figure(row.marks.get(TOTAL))},
    }


def _reasons(before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    if before["status"] != after["status"]:
        yield f"The status went from {before['status']} to {after['status']}."
    elif before["file"] != after["file"]:
        yield "Another notebook counts."
    for name in {**before["cards"], **after["cards"]}:
        was, now = before["points"].get(name), after["points"].get(name)
        if name not in after["cards"]:
            yield f"{name} was dropped."
        elif name not in before["cards"]:
            yield f"{name} counts now."
        elif before["cards"][name] != after["cards"][name]:
            yield f"{name} is out of {after['cards'][name]}, not {before['cards'][name]}."
        elif was and was != now and now is not None:
            cause = "as the checks judge it now" if before["file"] == after["file"] else "in that notebook"
            cause = "by marks.csv" if name in before["marked"] + after["marked"] else cause
            yield f"{name} went from {was} to {now or 'unmarked'}, {cause}."
    for part, now in after["parts"].items():
        if before["parts"][part] != now:
            yield f"{part} went from {before['parts'][part] or 'none'} to {now or 'none'}."
