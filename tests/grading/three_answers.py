"""A small assignment for the tests of running, and ways to answer it."""

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.grader import Job
from bdlearn.grading.intake.submitted import StudentNotebook

SET_UP = "import numpy as np\nfrom bdlearn import check, hint\nrates = np.array([1, 2])"
T, DOUBLE, LAST = "t = rates.sum()", "def double(x):\n    return 2 * x", 'last = "B"'
CHECKS = ['check("x.t", t)', 'check("x.double", double)', 'check("x.last", last)']
PROMPTS = [
    Cell("markdown", f"### Question {n}\n\nRead this with care, then answer it below.") for n in (1, 2, 3)
]


def cells(*sources):
    return tuple(source if isinstance(source, Cell) else Cell("code", source) for source in sources)


def checker(arguments):
    return f"# CHECKER\nfrom bdlearn.authoring import *\nexercise = Exercise({arguments})"


SHEET = Sheet(
    "three",
    cells(
        SET_UP,
        PROMPTS[0],
        f"{T}  # SOLUTION",
        CHECKS[0],
        checker('"x.t"'),
        PROMPTS[1],
        f"{DOUBLE}  # SOLUTION",
        CHECKS[1],
        checker(
            '"x.double", Function(lambda rng: [(int(n),) for n in rng.integers(10**8, 10**9, 3)], seconds=0.3)'
        ),
        PROMPTS[2],
        f"{LAST}  # SOLUTION",
        CHECKS[2],
        checker('"x.last", Choice()'),
    ),
)


def answered(t=T, double=DOUBLE, last=LAST, extra="pass"):
    """The handout filled in. `extra` is cell 5, between the first check and the second prompt."""
    first = [SET_UP, PROMPTS[0], t, CHECKS[0], extra]
    return [*first, PROMPTS[1], double, CHECKS[1], PROMPTS[2], last, CHECKS[2]]


def grade(grader, sources, sheet=SHEET, student_ids=(), files=None):
    notebook = sources if isinstance(sources, StudentNotebook) else StudentNotebook(cells(*sources))
    [(_, result)] = grader.grade([Job(None, sheet, notebook, student_ids, files or {})])
    return result


def points(result):
    return [answer.points for answer in result.answers]
