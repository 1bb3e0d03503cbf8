"""Score one's own notebook before handing it in: the grader's fresh run, with the notebook's own checks."""

from contextlib import closing

from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import worked
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.grader import Grader, Job, Limits
from bdlearn.grading.intake.submitted import StudentNotebook, recognise
from bdlearn.grading.running.planning import Handout, plan
from bdlearn.grading.running.pool import Pool
from bdlearn.grading.scoring.results import NotebookResult
from bdlearn.support.errors import BdlearnError


def preview(notebook: StudentNotebook) -> tuple[NotebookResult, dict[str, float]]:
    """The result, and what each exercise is worth."""
    # A private assignment may borrow built-in exercises, so its own checks come first.
    if notebook.loads_checks and (sealed := _from_sealed(notebook)):
        return sealed
    sheet = recognise(notebook, built_in_sheets())
    if sheet is None:
        raise BdlearnError(
            "This is not one of the course's exercise notebooks, which are in exercises/. If it is your "
            "instructor's own, copy back the handout's first cell, which loads the checks."
        )
    with Grader([sheet], confined=False, workers=1, hidden=False) as grader:
        [(_, result)] = grader.grade([Job(None, sheet, notebook)])
    return result, {card.id: card.points for card in sheet.cards.values()}


def rehearse(sheet: Sheet) -> list[str]:
    """Grade an author's own answers as a student's, and return why they miss full marks, if they do."""
    notebook = StudentNotebook(
        tuple(Cell(cell.type, worked(cell.source)) for cell in sheet.cells if not cell.is_checker)
    )
    try:
        grader = Grader([sheet], workers=1)
    except BdlearnError:  # this system cannot confine, and the code is the author's own
        grader = Grader([sheet], workers=1, confined=False)
    with grader:
        [(_, result)] = grader.grade([Job(None, sheet, notebook)])
    lost = [a.exercise_id for a in result.answers if a.verdict.status not in ("passed", "recorded")]
    if not lost:
        return []
    return [
        f"{', '.join(lost)}: your own answer gets no marks when it is graded as a student's. That run goes "
        "from top to bottom, with no CHECKER cell, no file beside the notebook and no network.",
        *result.notes,
    ]


def _from_sealed(notebook: StudentNotebook) -> tuple[NotebookResult, dict[str, float]] | None:
    from bdlearn.grading.scoring.scorer import Scorer, Task
    from bdlearn.teaching.sealed import entries_in

    if not (entries := entries_in(notebook.code_cells)):
        return None
    handout = Handout.bare({name: entry.variable for name, entry in entries.items()})
    steps = plan(notebook, handout)
    with closing(Pool(1, Limits(), confined=False)) as pool:
        trace = pool.submit(steps, handout, {name: entry.probe for name, entry in entries.items()}).result()
    tasks = [Task(name, entry.points, entry.written, entry) for name, entry in entries.items()]
    result = Scorer(notebook, steps, trace, hidden=False).result("", tasks)
    return result, {task.id: task.points for task in tasks}
