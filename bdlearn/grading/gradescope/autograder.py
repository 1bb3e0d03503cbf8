"""What runs in Gradescope's container, as root. Only the instructor sees what it prints."""

import json
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from bdlearn.checking.sheets.handout import worked
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.grader import Grader, Job, Limits
from bdlearn.grading.gradescope import results
from bdlearn.grading.intake.belongings import LIMITS, belongings, readable_files
from bdlearn.grading.intake.platforms import HandIn
from bdlearn.grading.intake.sources import list_files
from bdlearn.grading.intake.submitted import StudentNotebook, read_notebook, recognise
from bdlearn.grading.scoring.results import NotebookResult
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole

SETTINGS = "settings.json"
STUDENT = 61234  # a user id that owns nothing, and needs no account
OWN_MB = 448  # for the grader and the libraries; the rest of the container is the notebook's
MAX_NOTEBOOKS = 20


@dataclass(frozen=True)
class Settings:
    assignment: str
    built_in: bool
    earlier_given: Sequence[Sequence[str]]
    show: str  # when students see their marks
    memory_mb: int  # these two are the container's
    minutes: int


def main(root: Path, is_trial: bool) -> None:
    settings = Settings(**json.loads((root / "source" / SETTINGS).read_bytes()))
    seconds, started = 60 * settings.minutes, time.monotonic()
    signal.alarm(seconds - 20)  # Gradescope's own timeout would give 0
    sheet = Sheet.read(root / "source" / "solutions" / f"{settings.assignment}.ipynb")
    sheet = replace(sheet, earlier_given=tuple(map(tuple, settings.earlier_given)))
    if settings.built_in:
        sheet = replace(sheet, folder=course.ROOT / "solutions")
    # On half a processor, a notebook that is run three times then takes at most 72% of the container's time.
    limits = Limits(total_seconds=0.12 * seconds, memory_mb=settings.memory_mb - OWN_MB, output_mb=16)
    with Grader((), workers=1, limits=limits, private=_shut(root), user=STUDENT) as grader:
        if is_trial:
            return _try_own_answers(grader, sheet)
        with ExitStack() as zips:
            hand_ins = [HandIn(file, (), file.path) for file in list_files(root / "submission", zips)]
            notebooks, receipt = _look_through(hand_ins, sheet)
            graded: list[NotebookResult] = []
            for job in _jobs(notebooks, hand_ins, sheet, _student_ids(root)):
                if graded and time.monotonic() - started > seconds / 5:
                    break
                [(_, result)] = grader.grade([job])
                graded.append(replace(result, notes=(*job.tag, *result.notes)))
    report = results.report(sheet, receipt, graded, len(notebooks) - len(graded), settings.show)
    write_whole(root / "results" / "results.json", json.dumps(report, allow_nan=False).encode())


def _shut(root: Path) -> list[Path]:
    """Leave to root alone all but the runtime. The metadata holds earlier results, and the zip may be left over."""
    private = [path for path in root.iterdir() if path.name != "runtime"]
    private += root.parent.glob("tmp/autograder.zip")
    root.chmod(0o755)
    for path in private:
        path.chmod(0o700)
    return private


def _try_own_answers(grader: Grader, sheet: Sheet) -> None:
    """Stop the build, rather than fail the students, if right work would lose marks here."""
    cells = [replace(cell, source=worked(cell.source)) for cell in sheet.cells if not cell.is_checker]
    [(_, result)] = grader.grade([Job(None, sheet, StudentNotebook(tuple(cells)), ("student 1",))])
    if lost := [answer for answer in result.answers if answer.verdict.status not in ("passed", "recorded")]:
        causes = [f"{answer.exercise_id}: {answer.doubt or answer.verdict.message}" for answer in lost]
        advice = "If they passed a limit, raise it on Gradescope and export with --memory-mb or --minutes."
        raise BdlearnError("\n".join(["Your own answers lose marks here.", *causes, *result.notes, advice]))
    print(f"Your own answers to {sheet.id} earn full marks here.")


def _look_through(hand_ins: list[HandIn], sheet: Sheet) -> tuple[dict[HandIn, StudentNotebook], list[str]]:
    """This assignment's notebooks, and what to tell the student of each file without running any."""
    notebooks, receipt = {}, []
    files = [each for each in hand_ins if each.file.is_notebook or each.file.refusal]
    for each in files[:MAX_NOTEBOOKS]:
        try:
            if each.file.refusal:
                raise BdlearnError(each.file.refusal)
            notebook = read_notebook(each.file.read())
            if not recognise(notebook, [sheet]):
                raise BdlearnError(f"It is not the notebook of {sheet.id}.")
        except BdlearnError as error:
            receipt.append(f"Could not grade {each.name}. {error}")
            continue
        notebooks[each] = notebook
        receipt.append(f"Received {each.name}.")
        if absent := [name for name in sheet.cards if not any(name in code for code in notebook.code_cells)]:
            receipt.append(f"It has no check for {', '.join(absent)}. Is it the right notebook?")
    if len(files) > MAX_NOTEBOOKS:
        receipt.append(f"Only the first {MAX_NOTEBOOKS} notebooks were read. Hand in just this assignment's.")
    return notebooks, receipt or ["There is no .ipynb file."]


def _student_ids(root: Path) -> tuple[str, ...]:
    users = json.loads((root / "submission_metadata.json").read_bytes())["users"]
    return tuple(str(user[field]) for field in ("sid", "email") for user in users if user.get(field))


def _jobs(
    notebooks: dict[HandIn, StudentNotebook], hand_ins: list[HandIn], sheet: Sheet, ids: tuple[str, ...]
) -> Iterator[Job]:
    others = readable_files([each for each in hand_ins if not each.name.endswith("/")])
    for each, notebook in notebooks.items():
        files, left_out = belongings(each, others) if others else ({}, [])
        notes = [f"The marks are for {each.name}."]
        if left_out:
            notes.append(f"Left out of the run, as unreadable or over {LIMITS}: {', '.join(left_out[:5])}.")
        yield Job(notes, sheet, notebook, ids, files)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]).resolve(), is_trial="--trial" in sys.argv)
    except BdlearnError as error:
        sys.exit(f"bdlearn: {error}")
