"""Say what went wrong in a run, by cell and line."""

import re

from bdlearn.grading.running.planning import Plan
from bdlearn.grading.running.protocol import Cause, Spot
from bdlearn.grading.running.trace import Mishap

CAUSES: dict[Cause, str] = {
    "time": "timed out: it ran for too long and was stopped",
    "memory": "used too much memory and was stopped",
    "processes": "started too many processes or threads and was stopped",
    "disk": "wrote too much to disk and was stopped",
    "output": "handed back too much data and was stopped",
    "crash": "crashed Python or made it exit",
}


def describe(plan: Plan, spot: Spot, mishap: Mishap, *, quote_error: bool) -> str:
    """An error's text could hold the hidden inputs, so a graded student gets it only if it is a name of theirs."""
    step, line = spot
    cell = plan.cells[step]
    lines = cell.code.split("\n")
    where = f" The line: {lines[line - 1].strip()[:200]}" if 0 < line <= len(lines) else ""
    if mishap.cause:
        return f"{cell.name} {CAUSES[mishap.cause]}.{where}"
    error = mishap.error[:40] if mishap.error.isidentifier() else "an error"
    unknown = re.fullmatch(r"name '(\w+)' is not defined", mishap.text)
    if mishap.text and (quote_error or (unknown and any(unknown[1] in each.code for each in plan.cells))):
        error += f": {mishap.text.rstrip('.')}"
    return f"{cell.name} failed with {error}.{where}".encode(errors="replace").decode()
