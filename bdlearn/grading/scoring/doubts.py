"""An answer that earns nothing may still be right. These are the signs of that, which a person must look at."""

import ast
from collections.abc import Iterator, Sequence

from bdlearn.checking.observing import RUNAWAYS, Observation
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import STAMP
from bdlearn.checking.sheets.sheet import STUDENT_ID
from bdlearn.checking.verdict import Verdict
from bdlearn.grading.intake.submitted import squeezed
from bdlearn.grading.running.names import tree_of
from bdlearn.grading.running.planning import Plan
from bdlearn.grading.running.trace import Trace
from bdlearn.grading.scoring.mishaps import CAUSES, describe

# A library, a file, the network or a keyboard that the student had and the grader has not.
LACKS = {
    *("ImportError", "ModuleNotFoundError", "UsageError", "EOFError", "URLError", "ConnectionError"),
    *("OSError", "FileNotFoundError", "PermissionError", "IsADirectoryError", "NotADirectoryError"),
}


def doubts(
    plan: Plan, trace: Trace, verdict: Verdict, observation: Observation, given: Sequence[Cell]
) -> Iterator[str]:
    """The most telling first. `given` are the handout's cells that the exercise draws on."""
    name = verdict.exercise_id
    for spot in trace.spoiled.get(name, []):
        if mishap := trace.mishaps.get(spot):
            is_outside = plan.cells[spot[0]] not in plan.answers[name]
            if is_outside or mishap.cause or mishap.error in LACKS:
                yield describe(plan, spot, mishap, quote_error=True)
    if cause := trace.stopped_checks.get(name):
        yield f"When it was checked, it {CAUSES[cause]}."
    for outcome in observation or []:
        if outcome.get("problem") in (*RUNAWAYS, "too large") or outcome.get("error") == "MemoryError":
            yield "When it was checked, it timed out or passed a limit on memory or size."
        if outcome.get("error") in LACKS:
            yield f"It failed with {outcome['error']}: {outcome.get('text')}. The line: {outcome.get('line')}"
    is_unread = name not in trace.sightings or not trace.sightings[name].attempted
    if is_unread and plan.answers[name] and not trace.done:
        yield "The notebook was stopped before this answer was read."
    if not is_unread and observation is None:
        yield f"It could not be judged. {verdict.summary}"
    lines = plan.answers[name][-1].code.strip().split("\n") if plan.answers[name] else ["(none)"]
    if name in plan.notebook.saved_passes:
        yield f"Its saved check passed, and it fails in a fresh run. Its first line: {lines[0][:200]}"
    if name in plan.notebook.saved_answers and not any("value" in each for each in observation or []):
        yield f"Its saved check found an answer, and a fresh run finds none. Its first line: {lines[0][:200]}"
    if not is_unread and not verdict.mistake:
        yield from _changed_givens(plan, given)
        is_a_function = trace.request["probes"][name]["action"] == "call"
        if not is_a_function and _came_with_other_files(plan):
            yield "This handout came with files that have since been corrected. It may be right on those."


def _came_with_other_files(plan: Plan) -> bool:
    return any(STAMP in code and plan.handout.stamp not in code for code in plan.notebook.code_cells)


def _changed_givens(plan: Plan, given: Sequence[Cell]) -> Iterator[str]:
    texts = {squeezed(cell.code) for cell in plan.cells}
    changed = [cell for cell in given if squeezed(cell.source) not in texts]
    trees = [tree for cell in plan.cells if changed and (tree := tree_of(cell.code))]
    theirs = {ast.unparse(statement) for tree in trees for statement in tree.body}
    for statement in (statement for cell in changed for statement in cell.tree.body):
        line = ast.unparse(statement)
        sets_something = isinstance(statement, ast.Assign | ast.AugAssign | ast.FunctionDef | ast.For)
        if sets_something and line not in theirs and not line.startswith(STUDENT_ID):
            yield f"The notebook lacks this line of the handout, or has it otherwise: {line[:200]}"
