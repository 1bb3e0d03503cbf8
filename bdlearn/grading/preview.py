"""Score one's own notebook before handing it in: the grader's fresh run, with the notebook's own checks."""

from contextlib import closing

from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.errors import BdlearnError
from bdlearn.grading.grader import Grader, Job, Limits
from bdlearn.grading.results import NotebookResult
from bdlearn.grading.running.planning import Handout, plan
from bdlearn.grading.running.pool import Pool
from bdlearn.grading.submitted import StudentNotebook, recognise


def preview(notebook: StudentNotebook) -> tuple[NotebookResult, dict[str, float]]:
    """The result, and what each exercise is worth."""
    # A private assignment may borrow built-in exercises, so its own checks come first.
    if any("load_checks(" in code for code in notebook.code_cells) and (sealed := _from_sealed(notebook)):
        return sealed
    sheet = recognise(notebook, built_in_sheets())
    if sheet is None:
        raise BdlearnError(
            "This is not one of the course's exercise notebooks. If it is your instructor's own, "
            "copy back the handout's first cell, which loads the checks."
        )
    with Grader([sheet], confined=False, workers=1, hidden=False) as grader:
        [(_, result)] = grader.grade([Job(None, sheet, notebook)])
    return result, {card.id: card.points for card in sheet.cards.values()}


def _from_sealed(notebook: StudentNotebook) -> tuple[NotebookResult, dict[str, float]] | None:
    from bdlearn.grading.scoring import Scorer, Task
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
