"""The build's last proof: an author's own answers, handed in as a student's, must earn full marks."""

import re
from collections.abc import Iterator

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import handout_files, worked
from bdlearn.checking.sheets.sheet import STUDENT_ID, Sheet
from bdlearn.grading.grader import Grader, Job
from bdlearn.grading.intake import belongings, submitted
from bdlearn.grading.intake.submitted import StudentNotebook, read_notebook
from bdlearn.support.errors import BdlearnError

# A student's own draws move the global generators on, which must not change anything that is given.
OWN_DRAWS = Cell("code", '__import__("random").random(), __import__("numpy").random.random()')
TYPED_ID = re.compile(rf"^{STUDENT_ID} *=.*SOLUTION *$", re.MULTILINE)


def rehearse(sheet: Sheet, handout: str) -> list[str]:
    """Return why the assignment could not be graded, if it could not."""
    if too_large := list(_too_large(sheet, handout)):
        return too_large
    sources = [(cell.type, TYPED_ID.sub("", cell.source)) for cell in sheet.cells if not cell.is_checker]
    notebook = StudentNotebook((OWN_DRAWS, *(Cell(kind, worked(source)) for kind, source in sources)))
    try:
        grader = Grader(workers=1)
    except BdlearnError:  # this system cannot confine, and the code is the author's own
        grader = Grader(workers=1, confined=False)
    with grader:
        [(_, result)] = grader.grade([Job(None, sheet, notebook, student_ids=("student 1",))])
    lost = [answer for answer in result.answers if answer.verdict.status not in ("passed", "recorded")]
    if not lost:
        return []
    return [
        f"{', '.join(answer.exercise_id for answer in lost)}: your own answer gets no marks when it is graded "
        "as a student's. That run goes from top to bottom, with another STUDENT_ID, no CHECKER cell, no "
        "network, and only those files beside the notebook that the handout names. Whatever is random needs a seed.",
        *dict.fromkeys([answer.doubt for answer in lost if answer.doubt] or result.notes),
    ]


def _too_large(sheet: Sheet, handout: str) -> Iterator[str]:
    """A handout may take half of each limit on a submission, which leaves the rest to the student."""
    content, files = handout.encode(), handout_files(sheet)
    advice = "Put large data in a file beside the notebook."
    try:
        notebook = read_notebook(content)
    except BdlearnError as error:
        yield f"{sheet.id}: {error} {advice}"
        return
    for size, limit, unit in (
        (len(content), submitted.MAX_BYTES // 2, "bytes"),
        (len(notebook.cells), submitted.MAX_CELLS // 2, "cells"),
        (sum(map(len, notebook.code_cells)), submitted.MAX_CODE // 2, "characters of code"),
    ):
        if size > limit:
            yield f"{sheet.id}: the handout has {size:,} {unit}, and the limit is {limit:,}. {advice}"
    if len(files) > belongings.MAX_FILES or sum(map(len, files.values())) > belongings.MAX_BYTES:
        yield f"{sheet.id}: the files that the handout names are over {belongings.LIMITS}."
