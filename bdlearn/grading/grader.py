"""Grade notebooks: run each in a confined process, and judge what it did out here, where the keys are."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import bdlearn
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.submitted import StudentNotebook
from bdlearn.grading.running.confinement import require_confinement
from bdlearn.grading.running.layout import Handout
from bdlearn.grading.running.limits import Limits
from bdlearn.grading.running.planning import Plan
from bdlearn.grading.running.pool import Pool, Run
from bdlearn.grading.running.scipy_help import skip_scipy_help
from bdlearn.grading.running.trace import Trace
from bdlearn.grading.scoring.identity import Identity
from bdlearn.grading.scoring.results import NotebookResult
from bdlearn.support import course, extras
from bdlearn.support.errors import BdlearnError
from bdlearn.teaching.editions import Editions

# Keys and scoring need pandas, which is put off until the warm parent has begun its own imports.
if TYPE_CHECKING:
    from bdlearn.grading.scoring.examiners import Examiners
    from bdlearn.grading.scoring.scorer import Task

__all__ = ["Grader", "Job", "Limits", "grading_version"]


@dataclass(frozen=True)
class Job:
    tag: Any  # the caller's own, handed back untouched
    sheet: Sheet
    notebook: StudentNotebook
    student_ids: tuple[str, ...] = ()  # every id by which the platform or the roster knows the student
    files: Mapping[str, bytes] = field(default_factory=dict)  # handed in with it
    home: Path | None = None  # its folder, when a student checks it on their own machine


class _Assignment(NamedTuple):
    handout: Handout
    editions: Editions
    examiners: "Examiners"


@dataclass(frozen=True)
class _Underway:
    job: Job
    identity: Identity
    tasks: Sequence["Task"]
    run: Run
    first_result: NotebookResult | None = None


class Grader:
    """Use it in a `with` block, which ends every process and removes every file however it is left.

    `sheets` are those that a whole class has answered, which repay a longer warm-up. A job may bring any other.
    `private` lists paths to keep from student code even if they lie among Python's libraries. With `hidden`
    off, answers meet the inputs of the notebook's own checks. Nothing is prepared for a sheet until a job
    needs it. Root may name a `user` id for student code, which then does without Landlock or seccomp if it must.
    """

    def __init__(
        self,
        sheets: Sequence[Sheet] = (),
        *,
        confined: bool = True,
        workers: int | None = None,
        limits: Limits = Limits(),  # noqa: B008
        hidden: bool = True,
        private: Sequence[Path] = (),
        classmates: Sequence[str] = (),
        user: int | None = None,
    ) -> None:
        if confined and user is None:
            require_confinement()
        self.sheets, self.confined, self.limits, self.hidden = sheets, confined, limits, hidden
        self.private, self.classmates, self.user = private, classmates, user
        self.workers = workers or _cores()
        self._prepared: dict[Sheet, _Assignment] = {}

    def __enter__(self) -> Self:
        self._pool = Pool(self.workers, self.limits, self.confined, self.private, self.user)
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.close()

    def grade(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, NotebookResult]]:
        """Yield results as they finish, taking only as many jobs as keep the workers busy."""
        waiting = iter(jobs)
        running: dict[Future[Trace], _Underway] = {}
        while True:
            for job in islice(waiting, 3 * self.workers - len(running)):
                underway = self._plan(job)
                running[self._pool.submit(underway.run)] = underway
            if not running:
                return
            # Windows delivers Ctrl-C only between waits.
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                underway, trace = running.pop(future), future.result()
                result = self._score(underway, trace)
                if run := _another_reading(underway.run, trace, result):
                    running[self._pool.submit(run)] = replace(underway, run=run, first_result=result)
                else:
                    yield underway.job, result

    def _assignment(self, sheet: Sheet) -> _Assignment:
        if sheet not in self._prepared:
            handout = Handout.of(sheet)
            self._pool.warm(handout, for_a_class=sheet in self.sheets)
            skip_scipy_help()
            from bdlearn.grading.scoring.examiners import Examiners

            try:
                examiners = Examiners(sheet, self.hidden, self.classmates)
            except BdlearnError:
                if sheet.built_in and (module := course.modules().get(sheet.id)) and module.extra:
                    extras.needs(module.extra)  # the likelier cause, and the clearer message
                raise
            self._prepared[sheet] = _Assignment(handout, Editions(sheet), examiners)
        return self._prepared[sheet]

    def _plan(self, job: Job) -> _Underway:
        with job.sheet.at_home():
            handout, editions, examiners = self._assignment(job.sheet)
            plan = Plan(job.notebook, handout)
            identity = Identity.of(plan, examiners.personal, job.student_ids)
            tasks = examiners.tasks(editions.answered_in(job.notebook.code_cells), identity)
        probes = {task.id: task.examiners[0].probe for task in tasks}
        return _Underway(job, identity, tasks, Run(plan, probes, identity.for_the_run, job.files, job.home))

    def _score(self, underway: _Underway, trace: Trace) -> NotebookResult:
        from bdlearn.grading.scoring.scorer import Scorer, better_reading

        job = underway.job
        with job.sheet.at_home():
            result = Scorer(underway.run.plan, trace, job.files, self.hidden).result(
                job.sheet.id, underway.tasks
            )
            if underway.first_result:
                is_older = underway.run.older_libraries
                condition = "on Colab's older libraries" if is_older else "if a cell stops at its error"
                return better_reading(underway.first_result, result, condition)
            examiners = self._assignment(job.sheet).examiners
            flags = examiners.identity_flags(underway.identity, result.answers, trace)
            return replace(result, flags=(*result.flags, *flags))


def _another_reading(run: Run, trace: Trace, result: NotebookResult) -> Run | None:
    """The notebook again, more as the student's own kernel may have run it. It runs three times at most."""
    if run.older_libraries:
        return None
    failed = [answer for answer in result.answers if answer.verdict.status == "failed"]
    # What ran below an error may have spoiled an answer.
    if failed and trace.went_on and not run.stop_at_errors:
        return replace(run, stop_at_errors=True)
    if not trace.done or trace.stopped_checks or any(mishap.cause for mishap in trace.mishaps.values()):
        return None  # it would only pass the same limit again
    lost = [answer.exercise_id for answer in result.answers if answer in failed or answer.doubt]
    if any(map(run.plan.notebook.may_have_passed_on_colab, lost)):
        return replace(run, stop_at_errors=False, older_libraries=True)
    return None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def grading_version(sheet: Sheet, limits: Limits) -> str:
    """Changes with the sheet, its files, the limits, bdlearn's code, Python and every installed library."""
    files = [
        (name, (stat := Path(sheet.folder or "", name).stat()).st_size, stat.st_mtime_ns)
        for name in sheet.files
    ]
    parts = (_installation(), sheet.id, sheet.cells, sheet.earlier_given, files, limits)
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def _installation() -> str:
    digest = hashlib.sha256(sys.version.encode())
    for file in sorted(Path(bdlearn.__file__).parent.rglob("*.py")):
        digest.update(file.read_bytes())
    # These folders' names hold the versions, and listing them is far quicker than reading their metadata.
    libraries = {found.name for folder in sys.path for found in Path(folder).glob("*.dist-info")}
    digest.update(repr(sorted(libraries)).encode())
    return digest.hexdigest()
