"""Grade notebooks: run each in a confined process, and judge what it did out here, where the keys are."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import bdlearn
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.submitted import StudentNotebook
from bdlearn.grading.running.confinement import require_confinement
from bdlearn.grading.running.limits import Limits
from bdlearn.grading.running.planning import Handout, Plan, plan
from bdlearn.grading.running.pool import Pool
from bdlearn.grading.running.trace import Trace
from bdlearn.grading.scoring.results import NotebookResult

# Keys and scoring need pandas, which is put off until the warm parent has begun its own imports.
if TYPE_CHECKING:
    from bdlearn.grading.scoring.examiners import Examiners

__all__ = ["Grader", "Job", "Limits", "grading_version"]


@dataclass(frozen=True)
class Job:
    tag: Any  # the caller's own, handed back untouched
    sheet: Sheet
    notebook: StudentNotebook
    student_ids: tuple[str, ...] = ()  # every id by which the platform or the roster knows the student


class Grader:
    """Use it in a `with` block, which ends every process and removes every file however it is left.

    `private` lists paths to keep from student code even if they lie among Python's libraries. With `hidden`
    off, answers meet the inputs of the notebook's own checks. Nothing is prepared for a sheet until a job
    needs it.
    """

    def __init__(
        self,
        sheets: Sequence[Sheet],
        *,
        confined: bool = True,
        workers: int | None = None,
        limits: Limits = Limits(),  # noqa: B008
        hidden: bool = True,
        private: Sequence[Path] = (),
        classmates: Sequence[str] = (),
    ) -> None:
        if confined:
            require_confinement()
        self.sheets, self.confined, self.limits, self.hidden = sheets, confined, limits, hidden
        self.private, self.classmates = private, classmates
        self.workers = workers or _cores()
        self._prepared: dict[Sheet, tuple[Handout, Examiners]] = {}

    def __enter__(self) -> Self:
        self._pool = Pool(self.workers, self.limits, self.confined, self.private)
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.close()

    def grade(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, NotebookResult]]:
        """Yield results as they finish, taking only as many jobs as keep the workers busy."""
        waiting = iter(jobs)
        running: dict[Future[Trace], tuple[Job, Plan, bool]] = {}
        while True:
            for job in islice(waiting, 3 * self.workers - len(running)):
                handout, keys = self._prepare(job.sheet)
                steps = plan(job.notebook, handout)
                running[self._pool.submit(steps, handout, keys.probes({}))] = job, steps, True
            if not running:
                return
            # Windows delivers Ctrl-C only between waits.
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                job, steps, first_run = running.pop(future)
                trace = future.result()
                if first_run and (again := self._rerun_on_own_inputs(job, steps, trace)):
                    running[again] = job, steps, False
                else:
                    yield job, self._score(job, steps, trace)

    def _prepare(self, sheet: Sheet) -> tuple[Handout, "Examiners"]:
        if sheet not in self._prepared:
            handout = Handout.of(sheet)
            self._pool.warm(handout)
            from bdlearn.grading.scoring.examiners import Examiners

            self._prepared[sheet] = handout, Examiners(sheet, self.hidden, self.classmates)
        return self._prepared[sheet]

    def _rerun_on_own_inputs(self, job: Job, steps: Plan, trace: Trace) -> Future[Trace] | None:
        """A function's inputs may be personal too, and only a run tells which id the notebook sets."""
        from bdlearn.grading.scoring.identity import Identity

        handout, keys = self._prepare(job.sheet)
        students = Identity(keys, trace, job.student_ids).judged_as()
        probes, sent = keys.probes(students), trace.request["probes"]
        differ = any(repr(probes[name]) != repr(sent[name]) for name in students)  # as text, because of NaN
        return self._pool.submit(steps, handout, probes) if differ else None

    def _score(self, job: Job, steps: Plan, trace: Trace) -> NotebookResult:
        from bdlearn.grading.scoring.identity import Identity
        from bdlearn.grading.scoring.scorer import Scorer

        _, keys = self._prepare(job.sheet)
        identity = Identity(keys, trace, job.student_ids)
        scorer = Scorer(job.notebook, steps, trace, self.hidden)
        result = scorer.result(job.sheet.id, keys.tasks(identity.judged_as()))
        flags = (*result.flags, *identity.flags(result.answers, scorer))
        return replace(result, flags=flags, typed_student_id=identity.typed_id)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def grading_version(sheet: Sheet, limits: Limits) -> str:
    """Changes with the sheet, the limits, bdlearn's code, Python and every installed library."""
    return hashlib.sha256(repr((_installation(), sheet.id, sheet.cells, limits)).encode()).hexdigest()


@cache
def _installation() -> str:
    digest = hashlib.sha256(sys.version.encode())
    for file in sorted(Path(bdlearn.__file__).parent.rglob("*.py")):
        digest.update(file.read_bytes())
    # These folders' names hold the versions, and listing them is far quicker than reading their metadata.
    libraries = {found.name for folder in sys.path for found in Path(folder).glob("*.dist-info")}
    digest.update(repr(sorted(libraries)).encode())
    return digest.hexdigest()
